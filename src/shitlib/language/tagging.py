"""A language for each word: a sentence has a host language, and at most one guest."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from shitlib.errors import ShitlibError
from shitlib.language.detector import UNDETERMINED, Detector, Languages, codes, covering
from shitlib.language.kernels import Array

PAIR = ("de", "en")
# All in nats. By default a sentence is read in a third language only if that fits it this much better.
THIRD_LANGUAGE = 5.0
SWITCH, SWITCH_AT_PUNCTUATION, GUEST_WORD = 0.5, 0.25, 0.1
# Other word lists hold much English, so evidence for it is raised a little, and doubled past a knee.
ENGLISH_BONUS, ENGLISH_KNEE = 0.4, 2.0
PER_LETTER = 0.1
# What guest words must show in all to split a sentence. A lone short one may be a homograph: "die".
MIXED, MIXED_BY_SHORT_WORD, SHORT = 2.5, 5.0, 5
LETTER, DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


def _evidence(costs: Array, lengths: Array, pair: Sequence[str]) -> Array:
    """Per word, how much better the second language fits than the first."""
    lead = costs[:, 0] - costs[:, 1]
    if "en" in pair:
        sign = 1 if pair[1] == "en" else -1
        english = sign * lead + ENGLISH_BONUS
        lead = sign * (english + np.maximum(english - ENGLISH_KNEE, 0))
    # Short words are often abbreviations, or alike by chance.
    return np.nan_to_num(lead * (1 - PER_LETTER * np.maximum(SHORT - lengths, 0)))


def _viterbi(gains: list[float], switches: list[float]) -> list[bool]:
    """Which words are guests, given each one's gain as a guest and the price of switching before it."""
    # With two states, the guest's lead over the host is all that must be remembered.
    leads = [0.0]
    for gain, switch in zip(gains, switches, strict=True):
        leads.append(max(-switch, min(leads[-1], switch)) + gain)
    guests = [leads[-1] > 0]
    for lead, switch in zip(leads[-2:0:-1], switches[:0:-1], strict=True):
        guests.append(guests[-1] if abs(lead) <= switch else lead > 0)
    return guests[::-1]


def _label(words: Sequence[str], costs: Array, pair: list[str]) -> list[str]:
    lengths = np.array([len(LETTER.findall(word.casefold())) for word in words])
    strange = np.isnan(costs[:, 0]) & (lengths > 0)
    # The letters of A3 or 5km belong to no language.
    known = ~np.isnan(costs[:, 0]) & ((lengths > 2) | [not DIGIT.search(word) for word in words])
    gains = _evidence(costs, lengths, pair) * known
    if gains.sum() > 0:
        gains, pair = -gains, pair[::-1]
    joined = [True, *((left[-1:] + right[:1]).isalnum() for left, right in pairwise(words))]
    switches = [SWITCH if close else SWITCH_AT_PUNCTUATION for close in joined]
    guests = np.array(_viterbi((gains - GUEST_WORD * known).tolist(), switches))
    witnesses = guests & known
    lone = lengths[witnesses & (lengths > 1)].sum() <= SHORT
    if gains[witnesses].sum() < (MIXED_BY_SHORT_WORD if lone else MIXED):
        guests[:] = False
    return [UNDETERMINED if odd else pair[int(guest)] for guest, odd in zip(guests, strange, strict=True)]


def _choose_pair(costs: Array, handicaps: Array) -> list[int]:
    """The language that fits best, and the one that would improve on it most."""
    host = int((costs.sum(axis=0) + handicaps).argmin())
    gains = np.maximum(costs[:, [host]] - costs, 0).sum(axis=0)
    gains[handicaps > 0], gains[host] = -2, -1
    return sorted([host, int(gains.argmax())])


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
    frame = detector.costs([word for words in split for word in words], candidates, capped=False)
    names, costs = list(frame.columns), frame.to_numpy()
    handicaps = np.zeros(len(names))
    if candidates is None and set(PAIR) <= set(names):
        handicaps[~np.isin(names, PAIR)] = THIRD_LANGUAGE
    tags, start = [], 0
    for words in split:
        own, start = costs[start : start + len(words)], start + len(words)
        if np.isnan(own).all():
            tags.append([UNDETERMINED] * len(words))
            continue
        pair = _choose_pair(np.nan_to_num(own), handicaps)
        tags.append(_label(words, own[:, pair], [names[column] for column in pair]))
    return tags
