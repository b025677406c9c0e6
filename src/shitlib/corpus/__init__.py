"""Reading and cleaning headlines."""

from shitlib.corpus.cleaning import Cleaned, clean
from shitlib.corpus.reading import read
from shitlib.corpus.table import COLUMNS, Funnel, Outcome, complete

__all__ = ["COLUMNS", "Cleaned", "Funnel", "Outcome", "clean", "complete", "read"]
