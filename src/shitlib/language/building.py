"""From word frequencies to the two tables of a detector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import wordfreq
from tqdm import tqdm

from shitlib.errors import ShitlibError
from shitlib.language import kernels, spelling
from shitlib.language.alphabet import unicode_alphabet
from shitlib.language.kernels import PER_NAT, Array
from shitlib.language.spelling import Table
from shitlib.language.texts import Texts, utf8

LEXICON_SIZE = 1_000_000
FEWEST_WORDS = 100
# Spelling is learnt from words this common: six of wordfreq's twenty lists end here, and all compete alike.
COMMON = 1e-6
LEAST_SCRIPT_SHARE = 0.1
CHUNK = 50_000

# How frequency and spelling combine, in nats; docs/language.md says how these were fitted.
PIVOT = -16.0
FREQUENCY_WEIGHT, SPELLING_WEIGHT = 0.83, 0.22
GUESS_SPELLING, GUESS_FAME, GUESS_OFFSET, BELOW_FLOOR = 1.2, 0.6, -0.3, -1.5


class Vocabulary(NamedTuple):
    """Distinct words in the order of their keys. Word `i` is `symbols[starts[i]:starts[i + 1]]`."""

    keys: Array
    frequencies: Array
    symbols: Array
    starts: Array
    floor: float
    unlisted: float
    scripts: Array

    def pick(self, chosen: Array) -> tuple[Array, Array]:
        return _gather(self.symbols, self.starts, np.flatnonzero(chosen))


def _gather(symbols: Array, starts: Array, words: Array) -> tuple[Array, Array]:
    lengths = starts[words + 1] - starts[words]
    packed = np.concatenate([[0], np.cumsum(lengths)])
    return symbols[spelling.spans(starts[words], lengths)], packed


def _count(texts: Texts, weights: Array | None = None) -> Vocabulary:
    alphabet = unicode_alphabet()
    symbols, starts, keys, firsts = kernels.cut(*utf8(texts), alphabet[:3])
    keys, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.bincount(inverse, None if weights is None else np.repeat(weights, np.diff(firsts)))
    symbols, starts = _gather(symbols, starts, examples)
    shares = np.bincount(alphabet.scripts[symbols[starts[:-1]]], counts)
    scripts = np.flatnonzero(shares >= LEAST_SCRIPT_SHARE * shares.sum())
    return Vocabulary(keys, counts.astype(np.float32), symbols, starts, 0.0, 0.0, scripts)


def word_list(code: str) -> str:
    files = wordfreq.available_languages()
    if code not in files:
        raise ShitlibError(
            f"There is no word list for the language {code!r}; choose from {', '.join(sorted(files))}, "
            "or add it from texts of your own with language.learn."
        )
    return str(files[code])


def from_wordfreq(code: str) -> Vocabulary:
    # Unlike wordfreq's other readers, this one keeps no list in memory. Band i is i centibels below 1.
    bands = wordfreq.read_cBpack(word_list(code))
    frequencies = np.repeat(10 ** (-np.arange(len(bands)) / 100), [len(band) for band in bands])
    counted = _count([word for band in bands for word in band], frequencies)
    return counted._replace(floor=frequencies.min(), unlisted=max(1 - frequencies.sum(), 0.01))


def from_texts(code: str, texts: Texts) -> Vocabulary:
    counted = _count(texts)
    if len(counted.keys) < FEWEST_WORDS:
        raise ShitlibError(
            f"The texts for {code!r} have {len(counted.keys)} different words; {FEWEST_WORDS} are the least."
        )
    total = float(counted.frequencies.sum())
    # Good-Turing: the words seen once tell how much of new text will be unseen.
    unlisted = float(np.clip((counted.frequencies == 1).sum() / total, 0.01, 0.9))
    frequencies = counted.frequencies * np.float32((1 - unlisted) / total)
    return counted._replace(frequencies=frequencies, floor=1 / total, unlisted=unlisted)


def _weigh(frequencies: Array, spelt: Array, floors: Array) -> Array:
    """The cost in nats of each word (row) in each language (column), given its cost of spelling."""
    fame = np.log(frequencies.max(axis=1, keepdims=True)) - PIVOT
    # A word missing from one list is rarer than that list's end, and likelier there if it is famous
    # elsewhere and looks native.
    guess = np.exp(np.maximum(PIVOT + GUESS_OFFSET + GUESS_FAME * fame - GUESS_SPELLING * spelt, -60))
    guess = 1 / (1 / guess + 1 / (floors * np.float32(np.exp(BELOW_FLOOR))))
    return SPELLING_WEIGHT * spelt - FREQUENCY_WEIGHT * np.log(np.where(frequencies > 0, frequencies, guess))


def _posterior(costs: Array) -> Array:
    odds = np.exp(costs * np.float32(-1 / PER_NAT))
    return odds / odds.sum(axis=1, keepdims=True)


def _lexicon(vocabularies: Sequence[Vocabulary], letters: Table) -> Table:
    """Costs for the words that are worth a place: the common ones, and those whose spelling misleads."""
    width = len(vocabularies)
    floors = np.array([vocabulary.floor for vocabulary in vocabularies], np.float32)
    # Keys are hashes, so equal ranges of them hold equally many words.
    ranges = sum(len(vocabulary.keys) for vocabulary in vocabularies) // CHUNK + 1
    bounds = np.array([2**64 * i // ranges - 2**63 for i in range(ranges)] + [2**63 - 1])
    edges = np.array([np.searchsorted(vocabulary.keys, bounds) for vocabulary in vocabularies])
    kept = []
    for lows, highs in zip(edges.T[:-1], edges.T[1:], strict=True):
        parts = list(zip(vocabularies, lows, highs, strict=True))
        rows, keys = pd.factorize(np.concatenate([words.keys[low:high] for words, low, high in parts]))
        frequencies, spelt = np.zeros((2, len(keys), width), np.float32)
        for column, own in enumerate(np.split(rows, np.cumsum(highs - lows)[:-1])):
            words, low, high = parts[column]
            frequencies[own, column] = words.frequencies[low:high]
            spelt[own] = kernels.spell(words.symbols, words.starts[low : high + 1], tuple(letters), width)
        costs = spelling.quantise(_weigh(frequencies, spelt / PER_NAT, floors))
        gain = np.abs(_posterior(costs) - _posterior(spelt)).sum(axis=1) + 0.05
        worth = gain * frequencies.max(axis=1)
        best = np.argsort(-worth, kind="stable")[: LEXICON_SIZE // ranges]
        kept.append((frequencies.max(axis=1)[best], keys[best], costs[best]))
    fame, keys, costs = (np.concatenate(column) for column in zip(*kept, strict=True))
    order = np.argsort(-fame, kind="stable")
    return spelling.tabulate(keys[order], costs[order])


def build(sources: dict[str, Vocabulary | None]) -> dict[str, Array]:
    """The arrays of a detector. A language without a vocabulary takes wordfreq's."""
    waiting = tqdm(sources.items(), "Building the language detector (once)", delay=3, leave=False)
    vocabularies = [own or from_wordfreq(code) for code, own in waiting]
    counts = []
    for words in vocabularies:
        common = words.pick(words.frequencies >= min(COMMON, words.frequencies.max()))
        counts.append(np.unique(kernels.grams(*common), return_counts=True))
    letters = spelling.learn(counts, np.array([words.unlisted for words in vocabularies]))
    lexicon = _lexicon(vocabularies, letters)
    alphabet = unicode_alphabet()
    return {
        "languages": np.array(list(sources)),
        "written_in": np.array([np.isin(range(len(alphabet.names)), own.scripts) for own in vocabularies]),
        "word_marks": lexicon.marks,
        "word_costs": lexicon.costs,
        "gram_marks": letters.marks,
        "gram_costs": letters.costs,
        **alphabet._asdict(),
    }
