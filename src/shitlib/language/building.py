"""From word frequencies to the two tables of a detector."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import wordfreq
from tqdm import tqdm

from shitlib import text
from shitlib.errors import ShitlibError
from shitlib.language import kernels, spelling
from shitlib.language.alphabet import ACCENTS, unicode_alphabet
from shitlib.language.kernels import PER_NAT, ROWS, Array
from shitlib.language.spelling import Table
from shitlib.language.texts import Texts, utf8

FEWEST_WORDS = 100
# Spelling is learnt from words this common: six of wordfreq's twenty lists end here, and all compete alike.
COMMON = 1e-6
# Words this common are mostly those of grammar, which seldom stand alone in another language's sentence.
FAMOUS = 3e-5
# How often a word is typed without its accents, where the list does not say.
UNACCENTED = 0.01
WITHOUT_ACCENTS = dict.fromkeys(ACCENTS)
LEAST_SCRIPT_SHARE = 0.1
CHUNK = 50_000
LOAD = 0.8
# The steps, in nats, to which the costs of a rare word are rounded.
STEPS = np.array([0, 0.5, 1, 1.6, 2.4, 3.5, 5, 7, 9.5, 13])

# How frequency and spelling combine, in nats; docs/language.md says how these were fitted.
PIVOT = -16.0
FREQUENCY_WEIGHT, SPELLING_WEIGHT = 0.84, 0.11
GUESS_SPELLING, GUESS_FAME, GUESS_OFFSET, BELOW_FLOOR = 1.9, 0.6, -1.4, -1.7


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
    return symbols[text.ranges(starts[words], lengths)], text.offsets(lengths)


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
    words = [word for band in bands for word in band]
    common, listed = words[: (frequencies >= COMMON).sum()], set(words)
    bare = (unicodedata.normalize("NFD", word).translate(WITHOUT_ACCENTS) for word in common)
    added = {rank: word for rank, word in enumerate(bare) if word not in listed}
    weights = np.append(frequencies, frequencies[list(added)] * UNACCENTED)
    counted = _count([*words, *added.values()], weights)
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


def _sketch(costs: Array, english: int) -> Array:
    """A number per row: its two best languages, and rounded costs of the second, English and the rest."""
    nearest = np.abs(np.arange(256)[:, None] / PER_NAT - STEPS).argmin(axis=1)
    rows, costs = np.arange(len(costs)), costs.copy()
    first = costs.argmin(axis=1)
    loan = nearest[costs[:, english]]
    costs[rows, first] = 255
    second = costs.argmin(axis=1)
    gap = nearest[costs[rows, second]]
    costs[rows, second] = costs[:, english] = 255
    # Midway between the third language and the average, so that neither a near miss nor the field is far off.
    rest = nearest[(costs.min(axis=1) / 2 + costs.mean(axis=1) / 2).astype(int)]
    return np.ravel_multi_index((first, second, gap, loan, rest), _sketch_shape(costs.shape[1]))


def _sketch_shape(width: int) -> tuple[int, ...]:
    return width, width, len(STEPS), len(STEPS), len(STEPS)


def _redraw(sketches: Array, width: int, english: int) -> Array:
    first, second, gap, loan, rest = np.unravel_index(sketches, _sketch_shape(width))
    steps, rows = np.rint(STEPS * PER_NAT).astype(np.uint8), np.arange(len(sketches))
    costs = np.repeat(steps[rest, None], width, axis=1)
    costs[:, english], costs[rows, second], costs[rows, first] = steps[loan], steps[gap], 0
    return costs


def _lexicon(vocabularies: Sequence[Vocabulary], letters: Table, english: int) -> Table:
    """All words. Common and ambiguous ones get a row of their own; the others share rounded rows."""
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
        kept.append((keys, frequencies.max(axis=1), costs, _sketch(costs, english).astype(np.int32)))
    keys, fame, costs, sketches = (np.concatenate(column) for column in zip(*kept, strict=True))
    del kept
    rows, shared = pd.factorize(sketches)
    rounded = _redraw(shared, width, english)
    # What rounding would cost, counted mostly among the languages that stand a chance.
    felt = np.exp(-np.arange(256, dtype=np.float32) / PER_NAT / 3)
    harm = [
        np.abs(felt[costs[at : at + CHUNK]] - felt[rounded[rows[at : at + CHUNK]]]).sum(axis=1)
        for at in range(0, len(keys), CHUNK)
    ]
    exact = np.argsort(-fame * np.concatenate(harm), kind="stable")[: ROWS - len(shared)]
    exact = exact[np.argsort(-fame[exact], kind="stable")]
    rows[exact] = len(shared) + np.arange(len(exact))
    # Common words go in first. Their rough rank is enough, and sorts in linear time.
    order = np.argsort(np.rint(-10 * np.log(fame)).astype(np.uint8), kind="stable")
    return spelling.tabulate(keys[order], rows[order], np.concatenate([rounded, costs[exact]]), LOAD)


def _famous(vocabularies: Sequence[Vocabulary]) -> tuple[Array, Array]:
    """The sorted keys of the commonest words, and by how many powers of ten each passes FAMOUS."""
    chosen = [
        (own.keys[own.frequencies > FAMOUS], own.frequencies[own.frequencies > FAMOUS])
        for own in vocabularies
    ]
    keys = np.unique(np.concatenate([keys for keys, _ in chosen]))
    fame = np.zeros((len(keys), len(vocabularies)), np.float16)
    for column, (own, frequencies) in enumerate(chosen):
        fame[np.searchsorted(keys, own), column] = np.log10(frequencies / FAMOUS)
    return keys, fame


def build(sources: dict[str, Vocabulary | None]) -> dict[str, Array]:
    """The arrays of a detector. A language without a vocabulary takes wordfreq's."""
    waiting = tqdm(sources.items(), "Building the language detector (once)", delay=3, leave=False)
    vocabularies = [own or from_wordfreq(code) for code, own in waiting]
    counts = []
    for words in vocabularies:
        common = words.pick(words.frequencies >= min(COMMON, words.frequencies.max()))
        counts.append(np.unique(kernels.grams(*common), return_counts=True))
    letters = spelling.learn(counts, np.array([words.unlisted for words in vocabularies]))
    lexicon = _lexicon(vocabularies, letters, list(sources).index("en") if "en" in sources else 0)
    famous, fame = _famous(vocabularies)
    alphabet = unicode_alphabet()
    return {
        "languages": np.array(list(sources)),
        "written_in": np.array([np.isin(range(len(alphabet.names)), own.scripts) for own in vocabularies]),
        "word_entries": lexicon.entries,
        "word_costs": lexicon.costs,
        "gram_entries": letters.entries,
        "gram_costs": letters.costs,
        "famous": famous,
        "fame": fame,
        **alphabet._asdict(),
    }
