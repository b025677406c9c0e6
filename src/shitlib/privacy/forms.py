"""The spelling under which a word is looked up, and its endings."""

import unicodedata
from functools import cache

_PLAIN = str.maketrans("‐‑", "--", "\u00ad\u200b\u200c\u200d\u2060\ufeff\u0307")


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFC", word).casefold()
    return folded if folded.isalpha() else folded.translate(_PLAIN)


def ending(folded: str, endings: tuple[str, ...]) -> str:
    """The longest of `endings` that closes the word, with its genitive or plural s; empty if none does."""
    forms = _longest_first(endings)
    return next(filter(folded.endswith, forms)) if folded.endswith(forms) else ""


@cache
def _longest_first(endings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted((e + suffix for e in endings for suffix in ("", "s", "es")), key=len, reverse=True))
