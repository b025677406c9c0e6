"""A language for each word: a sentence has a host language, and at most one guest."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from shitlib.errors import ShitlibError
from shitlib.language import switching
from shitlib.language.detector import UNDETERMINED, Detector, Languages, codes, covering
from shitlib.language.kernels import Array

PAIR = ("de", "en")
# All in nats. By default a sentence is read in a third language only if that fits it this much better.
THIRD_LANGUAGE = 5.0
# A word's evidence from its lead in the word lists. A small lead counts for more, and that of a word which
# is common in both languages ("was", "also") or has several parts ("Browser-Addons") for less.
LEAD, SMALL_LEAD, PER_SHARED, SEVERAL_PARTS = 1.06, 1.16, -0.2, -0.75
ENGLISH_BONUS = 0.45  # other word lists hold much English
# Pairs of scores, for another language and for English. Between two other languages their mean holds.
GUEST_PER_FAME = (-1.5, -0.36)
SWITCH, AT_PUNCTUATION = (-1.1, -0.65), (0.36, 0.56)
AFTER_SHARED, BEFORE_SHARED = (-0.5, -0.5), (0.0, -1.1)
# The lead that splits a sentence. A lone short guest needs more, as it may be a homograph ("die"), and so
# does one of only two words.
MIXED, MIXED_BY_SHORT_WORD, SHORT = 0.4, 2.0, 5
GUEST = 0.4  # the chance that makes a word of a mixed sentence a guest
SENTENCES_AT_ONCE = 5_000
LETTER, DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


def _choose_pairs(costs: Array, bounds: Array, handicaps: Array) -> Array:
    """Per sentence the language that fits best, and the one that would improve on it most."""
    hosts = (np.add.reduceat(costs, bounds[:-1]) + handicaps).argmin(axis=1)
    own = costs[np.arange(len(costs)), np.repeat(hosts, np.diff(bounds))]
    gains = np.add.reduceat(np.maximum(own[:, None] - costs, 0), bounds[:-1])
    gains[:, handicaps > 0] = -2
    gains[np.arange(len(hosts)), hosts] = -1
    return np.stack([hosts, gains.argmax(axis=1)], axis=1)


def _scores(
    costs: Array, fame: Array, parts: Array, gaps: Array, english: Array
) -> tuple[Array, Array, Array]:
    """What `switching.weigh` needs, from two columns per word. English, if there, is the second."""

    def each(weights: tuple[float, float]) -> Array:
        return np.where(english[:, None], weights, np.mean(weights))

    lead, shared = (costs[:, 0] - costs[:, 1]).clip(-14, 14), fame.min(axis=1)
    evidence = (LEAD + PER_SHARED * shared) * lead + SMALL_LEAD * np.tanh(lead / 2) + ENGLISH_BONUS * english
    evidence += SEVERAL_PARTS * (parts > 1) * lead.clip(-5, 5)
    switches = each(SWITCH) + each(AT_PUNCTUATION) * gaps[:, None]
    switches += each(BEFORE_SHARED) * shared[:, None] + each(AFTER_SHARED) * np.roll(shared, 1)[:, None]
    return evidence, each(GUEST_PER_FAME) * fame.max(axis=1, keepdims=True), switches


def _decide(chances: Array, leads: Array, wholes: Array, letters: Array, bounds: Array) -> Array:
    """Whether each word is in the second language, from the results of `switching.weigh`."""
    starts, sizes = bounds[:-1], np.diff(bounds)
    hosts = np.repeat(2 * np.add.reduceat(chances, starts) > sizes, sizes)
    guests = np.where(hosts, 1 - chances, chances) > GUEST
    lone = np.add.reduceat(letters * (guests & (letters > 1)), starts) <= SHORT
    mixed = leads > np.where(lone | (sizes == 2), MIXED_BY_SHORT_WORD, MIXED)
    return np.where(np.repeat(mixed, sizes), hosts ^ guests, np.repeat(wholes, sizes))


def _spread(tags: Array, at: Array, owners: Array) -> Array:
    """Each word takes the tag of its sentence's last word of `at` up to it, or else of the next."""
    spread = np.full(len(owners), UNDETERMINED, object)
    after = np.searchsorted(at, np.arange(len(owners)), "right")
    for nearest in (after.clip(max=len(at) - 1), (after - 1).clip(min=0)):
        together = owners[at[nearest]] == owners
        spread[together] = tags[nearest[together]]
    return spread


def _tag(sentences: list[list[str]], detector: Detector, candidates: Languages) -> list[str]:
    """The language of each word, sentence after sentence."""
    seen: dict[str, int] = {}
    numbers = np.array([seen.setdefault(word, len(seen)) for words in sentences for word in words], np.intp)
    frame, (fame, parts) = detector.costs(seen, candidates, capped=False), detector.fame(seen, candidates)
    names, costs = np.array(frame.columns, object), frame.to_numpy()
    letters = np.array([len(LETTER.findall(word.casefold())) for word in seen])
    readable = ~np.isnan(costs[:, 0])
    # The letters of A3 or 5km belong to no language.
    telling = readable & ((letters > 2) | np.array([not DIGIT.search(word) for word in seen], bool))
    at = np.flatnonzero(telling[numbers])
    if not len(at):
        return [UNDETERMINED] * len(numbers)
    owners = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    own, bounds = numbers[at], np.flatnonzero(np.diff(owners[at], prepend=-1, append=-1))

    usual = np.isin(names, PAIR)
    handicaps = THIRD_LANGUAGE * ~usual * (candidates is None and usual.sum() == len(PAIR))
    pairs = np.repeat(_choose_pairs(costs[own], bounds, handicaps), np.diff(bounds), axis=0)
    is_english = names == "en"
    pairs = np.where(is_english[pairs[:, :1]], pairs[:, ::-1], pairs)

    opens, closes = (np.array([word[edge:][:1].isalnum() for word in seen])[numbers] for edge in (0, -1))
    gaps = np.diff(np.cumsum(~(opens & np.roll(closes, 1)))[at], prepend=0) > 0
    cells = own[:, None], pairs
    scores = _scores(costs[cells], fame[cells], parts[own], gaps, is_english[pairs[:, 1]])
    chances, leads, wholes = switching.weigh(*scores, bounds)
    second = _decide(chances, leads, wholes, letters[own], bounds)
    tags = _spread(names[np.where(second, pairs[:, 1], pairs[:, 0])], at, owners)
    tags[(~readable & (letters > 0))[numbers]] = UNDETERMINED  # another script
    return list(tags)


def tag(
    sentences: Iterable[Sequence[str]], languages: Languages = None, detector: Detector | None = None
) -> list[list[str]]:
    """For each list of words, a list of language codes. Punctuation and numbers take a neighbour's.

    Without `languages`, words are German or English unless their sentence is clearly in another language.
    """
    given = list(sentences)
    if any(isinstance(words, str) for words in given):
        raise ShitlibError("Each sentence must be a list of words, such as text.split(), not one string.")
    split = [[] if words is None else [w if isinstance(w, str) else "" for w in words] for words in given]
    candidates = None if languages is None else codes(languages)
    detector = detector or covering(candidates or ())
    tagged = []
    for start in range(0, len(split), SENTENCES_AT_ONCE):
        batch = split[start : start + SENTENCES_AT_ONCE]
        tags = iter(_tag(batch, detector, candidates))
        tagged += [list(islice(tags, len(words))) for words in batch]
    return tagged
