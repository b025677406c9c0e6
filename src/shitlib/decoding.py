"""Bytes as text, and text as lines."""

import re


def decode(content: bytes, *declared: str) -> str:
    """Text from what a byte-order mark names, or else UTF-8, a `declared` encoding or Windows-1252.

    Declarations often lie, but bytes that are valid UTF-8 hardly ever mean anything else.
    """
    from bs4.dammit import UnicodeDammit

    if content in (b"", b"\xff\xfe", b"\xfe\xff"):  # UnicodeDammit takes neither for empty
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", *declared, "windows-1252", "latin-1"])
    return (decoded.unicode_markup or "").lstrip("\ufeff")


def lines(text: str) -> list[str]:
    # `str.splitlines` would also cut at control characters that occur inside dirty headlines.
    return re.split(r"\r\n?|\n", text)
