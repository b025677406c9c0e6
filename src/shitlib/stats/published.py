"""The figures of the blog post "Scrape the Shit!": releases of polizei.nrw, October 2015 to October 2026."""

from collections.abc import Mapping

import pandas as pd

WORDS = 2_379_962
WORD_COVERAGE = 5_000, 0.9  # so many words cover that share of the text
FUNNEL = {
    "read": 115_794,
    "without empty texts": 115_292,
    "without short and long texts": 114_737,
    "without teasers that are a town": 112_475,
    "without teasers that are a town-district": 109_965,
    "after the blacklist": 104_573,
    "without short teasers and rows picked by hand": 103_385,
}
DASHES = {"-": 74_931, "‐": 0, "–": 5_458, "—": 0, "⸺": 0}
TOP_WORDS = {
    "in": 82_240, "der": 81_128, "und": 48_202, "-": 41_868, "Polizei": 37_035, "auf": 34_500, "am": 34_050,
    "einem": 28_385, "ein": 26_516, "an": 26_458, "die": 25_379, "mit": 22_018, "Uhr": 19_561, "zu": 19_423,
    "nach": 18_816, "Am": 18_369, "im": 17_383, "verletzt": 17_297, "von": 15_527, "bei": 15_077,
}  # fmt: skip
# name: (label, what the post gives)
FIGURES = {
    "rows": ("rows", "103,385"),
    "characters": ("characters", "11,303,276 (before all rows were loaded)"),
    "typical_headline": ("typical headline, in characters", "about 50"),
    "longest_headline": ("longest headline, in characters", "about 250"),
    "cutoff": ("cut-off for 99.9% of the text", "1,300"),
    "alphabet": ("characters that cover 99.99%", "about 90"),
    "words": ("words", f"{WORDS:,}"),
    "distinct_words": ("distinct words", "71,068"),
    "words_for_90": ("words that cover 90%", "about 5,000"),
    "most_words": ("longest headline, in words", "27"),
    "busiest_month": ("releases in the busiest month", "about 2,400 a month in 2026"),
}


def beside(ours: Mapping[str, float]) -> pd.DataFrame:
    """Those of a corpus's figures that the post gives too (the names of `FIGURES`), side by side."""
    rows = [(label, f"{ours[name]:,.0f}", given) for name, (label, given) in FIGURES.items() if name in ours]
    return pd.DataFrame(rows, columns=["figure", "this corpus", "the post"]).set_index("figure")
