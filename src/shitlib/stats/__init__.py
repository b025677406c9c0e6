"""Characters, words and dates of a corpus, counted; and the folding of rare characters."""

from shitlib.stats import published
from shitlib.stats.characters import dashes, inventory
from shitlib.stats.folding import choose_cutoff, fold, plan
from shitlib.stats.shapes import capitals_and_punctuation, length_summary, lengths, per_month
from shitlib.stats.words import needed, top_words, word_counts, zipf_slope

__all__ = [
    "capitals_and_punctuation",
    "choose_cutoff",
    "dashes",
    "fold",
    "inventory",
    "length_summary",
    "lengths",
    "needed",
    "per_month",
    "plan",
    "published",
    "top_words",
    "word_counts",
    "zipf_slope",
]
