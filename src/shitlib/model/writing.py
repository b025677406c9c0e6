"""Drafts of headlines: free ones, and ones built around a given word."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shitlib.model.decoding import Answer, Decoder
from shitlib.model.examples import Prompt
from shitlib.model.keywords import GRAMMAR, holds
from shitlib.model.sampling import Sampler
from shitlib.model.tokeniser import END, Tokeniser

# Tries of each kind per headline that is built around a word. The best of them all is kept.
FREE, CONTINUED, SWAPPED = 4, 3, 10
MIN_WORDS = 3
MAX_TOKENS = 36  # beside the given words; a longer try would never be the best
# In bits: what one more noun of the text is worth, and one more word of any kind.
ON_TOPIC, PER_WORD = 7, 2.5

_NOUN = re.compile(r"[A-ZÄÖÜ][\w-]+")
# A noun without article or adjective, so that no ending depends on its gender, and not part of a name.
_BARE_NOUN = re.compile(
    r"(?:^|[:–] |\b(?i:an|auf|aus|bei|durch|für|gegen|in|mit|nach|um|von|vor|wegen) )"
    rf"({_NOUN.pattern})(?=$|[:!?]| [a-zäöü–])"
)


class _Try(NamedTuple):
    line: str
    word: str = ""  # one that was put in, rather than written by the model


@dataclass
class Writer:
    decoder: Decoder
    tokeniser: Tokeniser
    sampler: Sampler
    prompt: Prompt  # with the user's text, if there is one
    plain: Prompt  # without it
    start: Sequence[int]
    text: str

    def _spell(self, answer: Answer) -> str:
        """Nothing, if the answer ran out of room."""
        return " ".join(self.tokeniser.decode(answer.tokens).split()) if answer.tokens[-1] == END else ""

    def _finish(self, openings: Sequence[Sequence[int]]) -> list[str]:
        answers = self.decoder.answer([self.prompt] * len(openings), openings, self.sampler)
        return [self._spell(answer) for answer in answers]

    def free(self, count: int) -> list[str]:
        return self._finish([self.start] * count)

    def around(self, words: Mapping[str, float], count: int) -> list[str]:
        """Headlines that each hold one of `words`, which are tried in shares given by their weights."""
        names, spelt = list(words), self.tokeniser.encode(list(words))
        picks = self.sampler.random.choice(len(words), count, p=list(words.values()))
        half = FREE * count
        prompts, firsts = [self.prompt] * half + [self.plain] * half, [word[0] for word in spelt]
        drafts = self.decoder.answer(prompts, [self.start] * len(prompts), self.sampler, firsts)
        lines = [self._spell(draft) for draft in drafts]
        continued, gaps = self._continued(drafts[:half], spelt, picks), self._gaps(lines[half:])
        groups = []
        for number, word in enumerate(names[pick] for pick in picks):
            put_in = continued[number * CONTINUED : (number + 1) * CONTINUED]
            if gaps and word[0].isupper():
                put_in += [word.join(gaps[gap]) for gap in self.sampler.random.choice(len(gaps), SWAPPED)]
            tries = [_Try(line) for line in lines[number:half:count] if holds(line, words)]
            tries += [_Try(line, word) for line in put_in if line.count(word) == 1]
            groups.append([attempt for attempt in tries if len(attempt.line.split()) >= MIN_WORDS])
        costs = self._costs(list(dict.fromkeys(attempt for tries in groups for attempt in tries)))
        return [min(tries, key=costs.__getitem__, default=_Try("")).line for tries in groups]

    def _continued(
        self, drafts: Sequence[Answer], spelt: Sequence[list[int]], picks: NDArray[np.int64]
    ) -> list[str]:
        """Free drafts show where a word could have begun. Cut there, they get the word and a new end."""
        cuts = [(draft, at) for draft in drafts for at in range(len(self.start), len(draft.tokens))]
        # Each draft has about the same say, or one whose next word merely begins alike would win them all.
        free = [draft.watched[len(self.start) :] ** 0.7 + 1e-12 for draft in drafts]
        running = np.concatenate([within / within.sum(0) ** 0.8 for within in free]).T.cumsum(1, float)
        openings = []
        for pick in picks:
            places = running[pick].searchsorted(self.sampler.random.random(CONTINUED) * running[pick, -1])
            for draft, at in (cuts[place] for place in places):
                openings.append([*draft.tokens[:at], *spelt[pick]][: self.sampler.limit])
        return self._finish(openings)

    def _gaps(self, lines: Sequence[str]) -> list[tuple[str, str]]:
        """Drafts with a noun taken out. One that the model has never read would derail it while it writes."""
        given = len(self.tokeniser.decode(self.start))
        return [
            (line[: noun.start(1)], line[noun.end(1) :])
            for line in dict.fromkeys(lines)
            for noun in _BARE_NOUN.finditer(line)
            if noun.start(1) >= given and self._is_noun(noun[1])
        ]

    def _is_noun(self, word: str) -> bool:
        """Not, if it has a capital only for standing first: the tokeniser then knows it better without."""
        capital, lower = self.tokeniser.encode([word, word.lower()])
        return len(capital) <= len(lower) and word.lower() not in GRAMMAR

    def _costs(self, tries: Sequence[_Try]) -> dict[_Try, float]:
        """In bits. Read without the text, a try must sound like a headline; read after it, it must fit."""
        answers = [[*tokens, END] for tokens in self.tokeniser.encode([line for line, _ in tries])]
        read = self.decoder.answer([self.plain] * len(tries) + [self.prompt] * len(tries), answers * 2)
        heads = self.tokeniser.encode([line[: line.find(word)].rstrip() for line, word in tries])
        lengths = map(len, self.tokeniser.encode([word for _, word in tries]))
        nouns = {noun for noun in _NOUN.findall(self.text) if noun.lower() not in GRAMMAR}
        costs: dict[_Try, float] = {}
        for number, (attempt, head, length) in enumerate(zip(tries, heads, lengths, strict=True)):
            alone, after_text = read[number].bits, read[len(tries) + number].bits
            # A noun that was put in is rare through no fault of the try.
            rare = slice(len(head), len(head) + length * attempt.word[:1].isupper())
            bits = (alone + after_text) / 2
            bits[rare] *= 0.4
            # The worst spot counts twice: one break spoils a headline.
            worst = np.delete(alone, rare).max(initial=0)
            taken_up = min(len(nouns.intersection(_NOUN.findall(attempt.line))), 3)
            costs[attempt] = bits.sum() + worst - ON_TOPIC * taken_up - PER_WORD * len(attempt.line.split())
        return costs
