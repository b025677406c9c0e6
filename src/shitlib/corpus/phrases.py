"""Frequent phrases that the blacklist left, as candidates for it."""

import pandas as pd

from shitlib.corpus.table import TEXT_FIELDS, as_text

_LOOKED_AT = 200_000  # texts per field, evenly spread; a frequent phrase shows in as many
_BORDER = r" [–/|] |: |[()]|[.!?] "


def frequent(table: pd.DataFrame, n: int = 15, at_least: int = 3) -> pd.DataFrame:
    """The `n` commonest parts of texts between dashes, colons, brackets and full stops. Digits read `0`.

    A stock phrase is attached to many different texts, so each distinct text counts once and a part that is
    a whole text does not count. Columns: `field`, `phrase`, `texts`.
    """
    found = []
    for field in table.columns.intersection(list(TEXT_FIELDS)):
        texts = as_text(table[field]).dropna().drop_duplicates().reset_index(drop=True)
        parts = texts.iloc[:: 1 + len(texts) // _LOOKED_AT].astype(object).str.split(_BORDER, regex=True)
        phrases = parts[parts.str.len() > 1].explode().astype("str").str.strip(" .!?,")
        phrases = phrases[phrases.str.len().between(2, 80) & ~phrases.str.fullmatch(r"[\d .,]*")]
        distinct = (
            phrases.str.replace(r"\d", "0", regex=True).rename("phrase").reset_index().drop_duplicates()
        )
        found += [(field, *pair) for pair in distinct["phrase"].value_counts().head(n).items()]
    counts = pd.DataFrame(found, columns=["field", "phrase", "texts"])
    counts = counts[counts["texts"] >= at_least].sort_values(["texts", "phrase"], ascending=[False, True])
    return counts.head(n).reset_index(drop=True)
