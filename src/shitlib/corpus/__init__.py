"""Reading and cleaning headlines."""

from shitlib.corpus.table import COLUMNS, Outcome

__all__ = ["COLUMNS", "Outcome"]
