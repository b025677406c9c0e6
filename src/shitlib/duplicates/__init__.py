"""Near-exact duplicates among titles: reprints, not stories on the same topic."""

from shitlib.duplicates.groups import WINDOW_DAYS, extend, group, version
from shitlib.duplicates.search import MAX_PAIRS, THRESHOLD, pairs
from shitlib.duplicates.titles import normalise, rule_hits

__all__ = [
    "MAX_PAIRS",
    "THRESHOLD",
    "WINDOW_DAYS",
    "extend",
    "group",
    "normalise",
    "pairs",
    "rule_hits",
    "version",
]
