"""Taking persons, places and contact data out of German news text."""

from shitlib.privacy.detect import Span, localities, real_names, spans
from shitlib.privacy.table import pseudonymise

__all__ = ["Span", "localities", "pseudonymise", "real_names", "spans"]
