"""Read every source of pairs once, then fit correctors to any choice of them."""

import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from shitlib import text
from shitlib.corrections import confusions, noise, traps
from shitlib.corrector import background, storage
from shitlib.corrector.cloze import Array
from shitlib.corrector.memory import LONGEST, Memory, Pairs, Source, runs
from shitlib.corrector.model import Corrector, choose
from shitlib.corrector.scoring import f_score
from shitlib.errors import ShitlibError
from shitlib.transformer import torch_threads

REAL, CONFUSIONS, RULES, TRAPS = INGREDIENTS = ("real pairs", "learned confusions", "rule noise", "traps")
FEWEST_PAIRS, FEWEST_SENTENCES = 50, 200
TOKENS, TREES = 6_000_000, 250
NOISE_RATE = 0.06
TOTAL_RATE = 24  # the learning rate times the number of trees
# Shares that must stay unchanged while tuning: of clean sentences, and of real ones that had no error.
CLEAN_KEPT, FAULTLESS_KEPT = 0.985, 0.965
EASY_SHARE = 0.12  # of the hopeless candidates, which then weigh more
BOOSTING = {
    **{"objective": "binary", "num_leaves": 63, "min_data_in_leaf": 40, "max_bin": 63},
    **{
        "feature_fraction": 0.3,
        "lambda_l2": 10,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    },
}

Clean = pd.DataFrame | Iterable[str]


class Workshop:
    """Learns from `clean` text and makes the four INGREDIENTS from it and from the real `pairs`.

    `extra` names further tables of real pairs, and `misspellings` is a further table of confusions for the
    noise. The network reads `tokens` tokens, and each fit grows `trees` trees. A twelfth of the pairs and
    some clean articles are set aside to choose thresholds. Nothing is decontaminated here.
    """

    def __init__(
        self,
        pairs: pd.DataFrame,
        clean: Clean,
        *,
        extra: Mapping[str, pd.DataFrame] | None = None,
        misspellings: pd.DataFrame | None = None,
        tokens: int = TOKENS,
        trees: int = TREES,
        seed: int = 0,
        threads: int | None = None,
        progress: bool = False,
    ) -> None:
        self.threads = torch.get_num_threads() if threads is None else threads
        if min(tokens, trees, self.threads) < 1 or seed < 0:
            raise ShitlibError("Tokens, trees and threads must be at least 1, and the seed at least 0.")
        self.trees, self.seed, self.progress = trees, seed, progress
        further = {name: Pairs.align(table) for name, table in (extra or {}).items()}
        for name, aligned in further.items():
            if name in INGREDIENTS or not aligned.before:
                raise ShitlibError(f"The further source {name} needs some pairs and a name of its own.")
        self.extra = list(further)
        sentences = by_article(clean)["sentence"].tolist()
        usable = [all(0 < len(side) <= LONGEST for side in sides) for sides in confusions.sides(pairs)]
        pairs = pairs[np.array(usable, bool)]
        if len(pairs) < FEWEST_PAIRS or len(sentences) < FEWEST_SENTENCES:
            raise ShitlibError(f"Training needs {FEWEST_PAIRS} pairs and {FEWEST_SENTENCES} clean sentences.")

        held = runs(len(pairs)) % 12 == 5
        counted = confusions.count(pairs[~held])
        # The network and the n-grams never see these sentences, so that they are as new as a user's.
        share = min(len(sentences) // 10, 12_000)
        for_tuning, for_noise, for_traps = (sentences[n * share : (n + 1) * share] for n in range(3))
        step = max(share // 4000, 1)
        drawn = counted if misspellings is None else pd.concat([counted, misspellings])
        mix = {"learned": 1.0, "listed": 1e-9}  # the list steps in only if the pairs hold no confusion
        made = {
            CONFUSIONS: noise.Noise(drawn, rate=NOISE_RATE, mix=mix, seed=seed).pairs(for_noise[:: 2 * step]),
            RULES: noise.Noise(rate=NOISE_RATE, seed=seed).pairs(for_noise[step :: 2 * step]),
            TRAPS: traps.select(for_traps, counted, share // 3),
        }
        real = {REAL: Pairs.align(pairs[~held]), **further}
        with torch_threads(self.threads):
            self.reader = background.read(sentences[3 * share :], real.values(), tokens, seed, progress)
            everything = real | {name: Pairs.align(table) for name, table in made.items()}
            self.sources = {
                name: Source.read(self.reader, aligned, counted=name in real)
                for name, aligned in tqdm(everything.items(), "proposing edits", disable=not progress)
            }
            unchanged = pd.DataFrame({"before": for_tuning[::step], "after": for_tuning[::step]})
            self.tuning = [Source.read(self.reader, Pairs.align(t), False) for t in (pairs[held], unchanged)]
        self._counted: tuple[list[str], list[str]] | None = None

    def fit(self, names: Iterable[str] = INGREDIENTS) -> Corrector:
        """A corrector from these sources. Confusions come from the real pairs even if those are left out."""
        chosen = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        if not chosen or not set(chosen) <= set(self.sources):
            raise ShitlibError(f"Choose one or more of these sources: {', '.join(self.sources)}.")
        real = [name for name in chosen if name == REAL or name in self.extra]
        counted = (list(dict.fromkeys([REAL, *real])) if CONFUSIONS in chosen else [], real)
        if counted != self._counted:
            self._memory = Memory.of(
                self.reader, *([self.sources[name] for name in some] for some in counted)
            )
            self._counted, self._examples = counted, dict[str, tuple[Array, Array, Array]]()
        for name in chosen:
            if name not in self._examples:
                self._examples[name] = _examples(self.sources[name], self._memory, self.seed)
        features, labels, weights = map(
            np.concatenate, zip(*map(self._examples.__getitem__, chosen), strict=True)
        )
        settings = BOOSTING | {"num_threads": self.threads, "seed": self.seed}
        settings["learning_rate"] = min(TOTAL_RATE / self.trees, 0.3)
        trees = lightgbm.train(settings, lightgbm.Dataset(features, labels, weight=weights), self.trees)
        corrector = Corrector(self.reader, self._memory, trees, 1.0, 1.0)
        corrector.threshold, corrector.edit_threshold = _thresholds(corrector, *self.tuning)
        return corrector


def train(pairs: pd.DataFrame, clean: Clean, folder: str | Path | None = None, **options: Any) -> Corrector:
    """A corrector from all sources, saved if a `folder` is given. The options are those of `Workshop`."""
    workshop = Workshop(pairs, clean, **options)
    corrector = workshop.fit(workshop.sources)
    if folder is not None:
        storage.save(corrector, folder)
    return corrector


def by_article(clean: Clean) -> pd.DataFrame:
    """The sentences with their articles shuffled but whole, so that a slice is a set of articles."""
    table = clean if isinstance(clean, pd.DataFrame) else pd.DataFrame({"sentence": text.strings(clean)})
    if "sentence" not in table:
        raise ShitlibError("The table of clean text has no column named sentence.")
    table = table[[bool(sentence.strip()) for sentence in text.strings(table["sentence"])]]
    titles = text.strings(table["title"]) if "title" in table else [""] * len(table)
    names = (title or str(run) for title, run in zip(titles, runs(len(table)).tolist(), strict=True))
    return table.iloc[
        np.argsort([zlib.crc32(name.encode(errors="replace")) for name in names], kind="stable")
    ]


def _examples(source: Source, memory: Memory, seed: int) -> tuple[Array, Array, Array]:
    """Features, labels and weights."""
    found, folds = source.candidates, source.folds[source.candidates.sentence]
    met, made = (tally.get(found.situations[:, 0], folds) for tally in (memory.met, memory.made))
    easy = ~source.labels & ((found.merit < 0) | ((found.merit < 4) & (made + 1 < 0.03 * met)))
    drawn = np.random.default_rng(seed).random(len(easy)) < EASY_SHARE
    keep = memory.allows(found, folds) & (drawn | ~easy)
    weights = np.where(easy, 1 / EASY_SHARE, 1)
    return memory.features(found.take(keep), folds[keep]), source.labels[keep], weights[keep]


def _thresholds(corrector: Corrector, real: Source, clean: Source) -> tuple[float, float]:
    """The two with the best F0.5 on the real pairs, of those that leave enough correct sentences alone."""
    choices = []
    for source in (real, clean):
        allowed = corrector.memory.allows(source.candidates)
        found = source.candidates.take(allowed)
        rows, chances, need = choose(found, corrector.probabilities(found))
        choices.append((found.sentence[rows], source.labels[allowed][rows], chances, need))
    gold = np.array(list(map(len, real.pairs.changes)))
    best = (0.0, -1.0, -0.5)  # negated, so that a tie goes to the bolder thresholds
    for gate in np.arange(50, 100) / 100:
        for least in np.arange(6, 19) / 20:
            made = [(chances > least) & (need > gate) for *_, chances, need in choices]
            touched = [np.unique(choice[0][some]) for choice, some in zip(choices, made, strict=True)]
            if (
                len(touched[1]) <= (1 - CLEAN_KEPT) * len(clean.folds)
                and (gold[touched[0]] == 0).sum() <= (1 - FAULTLESS_KEPT) * (gold == 0).sum()
            ):
                quality = f_score(choices[0][1][made[0]].sum(), made[0].sum(), gold.sum())
                best = max(best, (float(quality), -float(gate), -float(least)))
    return -best[1], -best[2]
