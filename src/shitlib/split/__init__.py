"""Held-out rows that a model has not seen in any form, and checks that this is so."""

from shitlib.split.assignment import EXCLUDED, PARTS, assign, bundles, default_share
from shitlib.split.audit import at_random, leaks, report, sizes
from shitlib.split.contamination import CHECKS, decontaminate

__all__ = [
    "CHECKS",
    "EXCLUDED",
    "PARTS",
    "assign",
    "at_random",
    "bundles",
    "decontaminate",
    "default_share",
    "leaks",
    "report",
    "sizes",
]
