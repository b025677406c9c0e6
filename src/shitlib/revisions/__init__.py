"""What outlets change after publishing, from repeated sightings of their feeds and pages."""

from shitlib.revisions.changes import VERSION, find, rates, versions
from shitlib.revisions.furniture import bare
from shitlib.revisions.items import canonical
from shitlib.revisions.kinds import KINDS, classify, diff

__all__ = ["KINDS", "VERSION", "bare", "canonical", "classify", "diff", "find", "rates", "versions"]
