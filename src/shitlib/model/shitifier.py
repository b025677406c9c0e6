"""A trained model, and what can be asked of it."""

import copy
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from shitlib import text
from shitlib.errors import ShitlibError
from shitlib.model.decoding import Decoder
from shitlib.model.examples import NO_STYLE, Prompt, ask_headline, ask_teaser, room_for_text
from shitlib.model.guard import Guard, Screen, folded_words
from shitlib.model.keywords import holds, keywords
from shitlib.model.mixer import Mixer
from shitlib.model.network import Network
from shitlib.model.plan import Plan
from shitlib.model.sampling import Sampler
from shitlib.model.tokeniser import END, Tokeniser
from shitlib.model.writing import MAX_TOKENS, Writer
from shitlib.transformer import usable_threads

NOTICE = "Machine-made by the Shitifier; not a real report."
TEMPERATURE = 0.8
TOP_P = 0.85
MAX_HEADLINES = 1_000_000
MAX_TEXT = 2_000_000  # characters to write about
MAX_SCORED = 4096  # tokens in one headline
USUAL_HEADLINE = 20  # tokens kept free beside a text
FIRST_ROUND, ROUND = 1024, 32_768
# A request ends short once this many drafts in a row have brought nothing.
PATIENCE = 400

_LAST_SENTENCE = re.compile(r".*[a-zäöüß]{3}[.!?](?= |$)")


def tidy(texts: Iterable[str | None]) -> list[str]:
    """Texts as the model reads them: composed, on one line, with single spaces."""
    lines = (line.encode(errors="replace").decode() for line in text.strings(texts))
    return [" ".join(unicodedata.normalize("NFC", line).split()) for line in lines]


@dataclass(repr=False)
class Shitifier:
    tokeniser: Tokeniser
    network: Network
    mixer: Mixer
    guard: Guard
    categories: list[str]
    invented: list[str]  # the user's own invented names, which the guard lets pass
    style: int = NO_STYLE  # the counts of the titles it was fine-tuned on
    facts: dict[str, Any] = field(default_factory=dict)  # of its training: rows, truncations, losses

    def __repr__(self) -> str:
        return f"Shitifier({self.plan.layers} layers of width {self.plan.width}, {self.plan.steps:,} steps)"

    @property
    def plan(self) -> Plan:
        return self.network.plan

    @property
    def decoder(self) -> Decoder:
        return Decoder(self.network, self.mixer, min(torch.get_num_threads(), usable_threads()))

    def network_alone(self) -> "Shitifier":
        """The same model without its counts and its copying, to see what the transformer has learnt."""
        gate = copy.deepcopy(self.mixer.gate)
        gate.trust.data[1:] = -torch.inf
        network = self.network if self.network.head.is_cpu else copy.deepcopy(self.network).cpu()
        return replace(self, network=network, mixer=self.mixer._replace(gate=gate))

    def styled(self, prompt: Prompt) -> Prompt:
        return prompt._replace(style=prompt.style or self.style)

    def bits(self, headlines: Iterable[str], about: Iterable[str] | None = None) -> NDArray[np.float64]:
        """The surprise at each headline with its end, in bits; given one text each, if `about` is."""
        answers = [[*tokens, END] for tokens in self.tokeniser.encode(text.strings(headlines))]
        if max(map(len, answers), default=0) > MAX_SCORED:
            raise ShitlibError(f"A headline of more than {MAX_SCORED:,} tokens cannot be scored.")
        prompts = self._prompts([""] * len(answers) if about is None else tidy(about), NO_STYLE)
        if len(prompts) != len(answers):
            raise ShitlibError(f"There are {len(answers)} headlines but {len(prompts)} texts.")
        return np.array([answer.bits.sum(dtype=float) for answer in self.decoder.answer(prompts, answers)])

    def bits_per_char(self, headlines: Iterable[str]) -> float:
        """Bits over characters, where the end of each headline counts as one character."""
        lines = [line for line in text.strings(headlines) if line]
        if not lines:
            raise ShitlibError("There is no headline to score.")
        return float(self.bits(lines).sum() / sum(len(line) + 1 for line in lines))

    def generate(
        self,
        n: int = 10,
        start: str | None = None,
        about: str | None = None,
        containing: str | None = None,
        category: str | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Up to `n` new headlines that passed the guard, with a warning if there are fewer.

        `attrs["held_back"]` counts the drafts that did not pass, by reason.
        """
        if not (isinstance(n, int | np.integer) and 0 <= n <= MAX_HEADLINES):
            raise ShitlibError(f"n must be a whole number from 0 to {MAX_HEADLINES:,}, not {n!r}.")
        if len(about or "") > MAX_TEXT:
            raise ShitlibError(f"The text has more than {MAX_TEXT:,} characters; give a part of it.")
        opening, subject, word = tidy([start, about, containing])
        words = {word: 1.0} if word else keywords(subject)
        if about is not None and not words:
            raise ShitlibError("The text has no word to build a headline on.")
        if holds(opening, words):
            words = {}
        longest = self.facts["longest_headline"]
        if words and self.plan.tokens != "characters":
            longest = min(longest, MAX_TOKENS)
        sampler = self._sampler(temperature, top_p, seed, longest)
        given, required = self.tokeniser.encode([opening[:MAX_SCORED], word[:MAX_SCORED]])
        if len(given) + len(required) >= self.plan.context:
            raise ShitlibError("The given words are longer than any headline that this model can write.")
        sampler.limit += len(given) + len(required)
        prompt, plain = self._prompts([subject, ""], self._category(category))
        writer = Writer(
            replace(self.decoder, rough=True), self.tokeniser, sampler, prompt, plain, given, subject
        )
        screen = Screen(self.guard, self.invented)
        typed = frozenset(folded_words(f"{opening} {subject} {word} {category or ''}"))

        found: list[str] = []
        drafted = fruitless = 0
        with tqdm(total=n, desc="writing", unit=" headlines", delay=3) as bar:
            while len(found) < n and fruitless < (PATIENCE if sampler.temperature else 1):
                per_find = (drafted + (2 if words else 3)) / (len(found) + 2)
                # A first, small round tells how many drafts a find takes.
                most = FIRST_ROUND if words or not drafted else ROUND
                count = min(math.ceil((n - len(found) + 4) * per_find * 1.02), most)
                drafts = writer.around(words, count) if words else writer.free(count)
                before = len(found)
                for line, fine in zip(drafts, screen.acceptable(drafts, [typed] * count), strict=True):
                    wanted = line.startswith(opening) and (not words or holds(line, words))
                    if fine and wanted and screen.first_time(line):
                        found.append(line)
                drafted += count
                fruitless = fruitless + count if len(found) - before <= count // PATIENCE else 0
                bar.update(min(len(found), n) - before)
        if len(found) < n:
            warnings.warn(
                f"Only {len(found)} of {n} headlines passed the guard; a higher temperature finds more.",
                stacklevel=2,
            )
        frame = pd.DataFrame({"headline": pd.Series(found[:n], dtype="str"), "notice": NOTICE})
        frame.attrs = {"drafted": drafted, "held_back": screen.reasons}
        return frame

    def teasers(
        self,
        headlines: Iterable[str],
        temperature: float | None = None,
        top_p: float | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """A teaser for each headline. It is missing, with a warning, where none passed the guard."""
        if not self.facts["teasers"]:
            raise ShitlibError("This model was trained without teasers, so it cannot write any.")
        given = text.strings(headlines)
        lines = tidy(line[:MAX_SCORED] for line in given)
        if not all(lines):
            raise ShitlibError(f"Headline {lines.index('') + 1} is empty, so it cannot get a teaser.")
        prompts = [ask_teaser(tokens[: self.plan.context // 2]) for tokens in self.tokeniser.encode(lines)]
        sampler = self._sampler(temperature, top_p, seed, room_for_text(self.plan.context, USUAL_HEADLINE))
        screen = Screen(self.guard, self.invented)
        found: dict[int, str] = {}
        decoder = replace(self.decoder, rough=True)
        for tries in (1, 2, 4, 8, 16, 32):
            waiting = [position for position in range(len(lines)) if position not in found] * tries
            answers = decoder.answer([prompts[i] for i in waiting], [()] * len(waiting), sampler)
            drafts = [self._whole_sentences(answer.tokens) for answer in answers]
            verdicts = screen.acceptable(drafts, [frozenset(folded_words(lines[i])) for i in waiting])
            for position, draft, fine in zip(waiting, drafts, verdicts, strict=True):
                if fine and position not in found and screen.first_time(draft):
                    found[position] = draft
        if len(found) < len(lines):
            warnings.warn(f"Only {len(found)} of {len(lines)} teasers passed the guard.", stacklevel=2)
        teasers = pd.Series([found.get(position) for position in range(len(lines))], dtype="str")
        return pd.DataFrame({"headline": pd.Series(given, dtype="str"), "teaser": teasers, "notice": NOTICE})

    def screen(self, texts: Iterable[str]) -> list[str]:
        """Those of `texts` that the guard would let through, whoever wrote them."""
        lines, screen = tidy(texts), Screen(self.guard, self.invented)
        verdicts = screen.acceptable(lines, [frozenset()] * len(lines))
        return [line for line, fine in zip(lines, verdicts, strict=True) if fine and screen.first_time(line)]

    def _whole_sentences(self, tokens: list[int]) -> str:
        written = " ".join(self.tokeniser.decode(tokens).split())
        if tokens[-1] == END:
            return written
        return whole[0] if (whole := _LAST_SENTENCE.match(written)) else ""

    def _prompts(self, texts: Sequence[str], category: int) -> list[Prompt]:
        # A model that never saw a text before a headline would only be confused by one.
        room = room_for_text(self.plan.context, USUAL_HEADLINE) if self.facts["teasers"] else 0
        encoded = self.tokeniser.encode([line[: 20 * room] for line in texts])
        return [self.styled(ask_headline(category, tokens[:room])) for tokens in encoded]

    def _category(self, name: str | None) -> int:
        if name is None:
            return NO_STYLE
        folded = [known.casefold() for known in self.categories]
        if (wanted := tidy([name])[0].casefold()) not in folded:
            known = f"it knows {', '.join(self.categories)}" if folded else "its corpus had none"
            raise ShitlibError(f"The model has no category {name!r}; {known}.")
        return self.tokeniser.size + folded.index(wanted)

    def _sampler(
        self, temperature: float | None, top_p: float | None, seed: int | None, limit: int
    ) -> Sampler:
        temperature = TEMPERATURE if temperature is None else temperature
        top_p = TOP_P if top_p is None else top_p
        if not 0 <= temperature < math.inf:
            raise ShitlibError(f"The temperature must be 0 or more, not {temperature}.")
        if not 0 < top_p <= 1:
            raise ShitlibError(f"top_p must lie above 0 and be at most 1, not {top_p}.")
        spellings = [*self.tokeniser.spellings, *[""] * len(self.categories)]
        allowed = torch.tensor([float(bool(piece) and piece.isprintable()) for piece in spellings])
        word_ends = torch.tensor([float(piece[:1] in " ,.:;!?") for piece in spellings])
        allowed[END] = 1
        random = np.random.default_rng(None if seed is None else int(seed) % 2**63)
        return Sampler(random, max(limit, 4), allowed, word_ends, temperature, top_p)
