"""Near-exact duplicates among titles: reprints, not stories on the same topic."""

from shitlib.duplicates.evidence import agencies, excerpt, first_sightings, reprints, thresholds, verdicts
from shitlib.duplicates.fingerprints import simhash
from shitlib.duplicates.groups import WINDOW_DAYS, extend, facts, group, version, window
from shitlib.duplicates.search import MAX_PAIRS, THRESHOLD, pairs
from shitlib.duplicates.shingles import jaccard
from shitlib.duplicates.titles import normalise, rule_hits

__all__ = [
    "MAX_PAIRS",
    "THRESHOLD",
    "WINDOW_DAYS",
    "agencies",
    "excerpt",
    "extend",
    "facts",
    "first_sightings",
    "group",
    "jaccard",
    "normalise",
    "pairs",
    "reprints",
    "rule_hits",
    "simhash",
    "thresholds",
    "verdicts",
    "version",
    "window",
]
