"""Drafts of headlines: free ones, and ones built around a given word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from shitlib.model.decoding import Answer, Decoder, Sampler
from shitlib.model.examples import Prompt
from shitlib.model.tokeniser import END, Tokeniser

# Tries per headline that is built around a word, of which the most fluent is kept.
TRIES = 6
MIN_DRAFTS = 48


@dataclass
class Writer:
    decoder: Decoder
    tokeniser: Tokeniser
    sampler: Sampler
    prompt: Prompt
    start: Sequence[int]

    def _spell(self, answer: Answer) -> str:
        """Nothing, if the answer ran out of room."""
        return " ".join(self.tokeniser.decode(answer.tokens).split()) if answer.tokens[-1] == END else ""

    def _continue(self, openings: Sequence[Sequence[int]], watch: Sequence[int] = ()) -> list[Answer]:
        return self.decoder.answer([self.prompt] * len(openings), openings, self.sampler, watch)

    def free(self, count: int) -> list[str]:
        return [self._spell(answer) for answer in self._continue([self.start] * count)]

    def around(self, words: Mapping[str, float], count: int) -> list[str]:
        """Headlines that each hold one of `words`, in shares given by their weights.

        Free drafts show where the word could have begun. Cut there, they get the word and a new end.
        """
        spelt = self.tokeniser.encode(list(words))
        drafts = self._continue([self.start] * max(count, MIN_DRAFTS), watch=[word[0] for word in spelt])
        cuts = [(draft, at) for draft in drafts for at in range(len(self.start), len(draft.tokens))]
        # Each draft has about the same say, or one whose next word merely begins alike would win them all.
        free = [draft.watched[len(self.start) : len(draft.tokens)] ** 0.7 + 1e-12 for draft in drafts]
        chances = torch.cat([within / within.sum(0) ** 0.8 for within in free])
        shares = torch.tensor(list(words.values()))
        picks = torch.multinomial(shares, count, True, generator=self.sampler.generator).tolist()
        openings, lengths = [], []
        for pick in picks:
            places = torch.multinomial(chances[:, pick], TRIES, True, generator=self.sampler.generator)
            for draft, at in (cuts[place] for place in places.tolist()):
                openings.append([*draft.tokens[:at], *spelt[pick]][: self.sampler.limit])
                lengths.append((at, len(spelt[pick])))
        answers = self._continue(openings)
        strain = np.array([_strain(answer, *span) for answer, span in zip(answers, lengths, strict=True)])
        best = strain.reshape(count, TRIES).argmin(1) + TRIES * np.arange(count)
        return [self._spell(answers[position]) for position in best]


def _strain(answer: Answer, at: int, length: int) -> float:
    """How badly the word fits: the surprise at it, at the token after it, and on average at the rest."""
    after = answer.bits[at + length :]
    if answer.tokens[-1] != END or len(answer.tokens) - length < 4:
        return np.inf
    return 0.3 * sum(answer.bits[at : at + length]) + 0.5 * after[0] + sum(after) / len(after)
