"""The names of sources, as a published figure may show them."""

import pandas as pd

from shitlib.privacy.detect import spans

PERSONAL = ("person", "doubt", "email", "phone")


def impersonal(sources: pd.Series) -> pd.Series:
    """Outlets keep their names. One that reads like a person's, such as a byline, becomes "source 1"."""
    names = sorted(sources.dropna().unique())
    personal = [
        name
        for name, found in zip(names, spans(names), strict=True)
        if any(span.kind in PERSONAL for span in found)
    ]
    return sources.replace({name: f"source {count}" for count, name in enumerate(personal, 1)})
