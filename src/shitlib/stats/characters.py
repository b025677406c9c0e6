"""Which characters a corpus uses, and how often."""

import sys
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib.corpus.table import TEXT_FIELDS
from shitlib.stats.counting import batches, ranked

DASHES = "-‐‑‒–—―⸺−─\x96\x97"

# Unicode gives control characters no name, only the aliases of ISO 6429.
_C0 = (
    "NULL,START OF HEADING,START OF TEXT,END OF TEXT,END OF TRANSMISSION,ENQUIRY,ACKNOWLEDGE,ALERT,BACKSPACE,"
    "CHARACTER TABULATION,LINE FEED,LINE TABULATION,FORM FEED,CARRIAGE RETURN,SHIFT OUT,SHIFT IN,"
    "DATA LINK ESCAPE,DEVICE CONTROL ONE,DEVICE CONTROL TWO,DEVICE CONTROL THREE,DEVICE CONTROL FOUR,"
    "NEGATIVE ACKNOWLEDGE,SYNCHRONOUS IDLE,END OF TRANSMISSION BLOCK,CANCEL,END OF MEDIUM,SUBSTITUTE,ESCAPE,"
    "FILE SEPARATOR,GROUP SEPARATOR,RECORD SEPARATOR,UNIT SEPARATOR"
)
_CONTROLS = dict(enumerate(_C0.split(","))) | {0x7F: "DELETE", 0x85: "NEXT LINE"}


def name(character: str) -> str:
    code = ord(character)
    if known := unicodedata.name(character, _CONTROLS.get(code, "")):
        return known
    if code < 0xA0:
        meant = bytes([code]).decode("cp1252", "ignore")
        return f"CONTROL ({meant} in Windows-1252)" if meant else "CONTROL"
    return "PRIVATE USE" if unicodedata.category(character) == "Co" else "UNASSIGNED"


def _describe(characters: Sequence[str]) -> pd.DataFrame:
    columns = {
        "character": list(characters),
        "code": [f"U+{ord(character):04X}" for character in characters],
        "name": [name(character) for character in characters],
    }
    return pd.DataFrame(columns, dtype="str")


def inventory(table: pd.DataFrame, fields: Sequence[str] = TEXT_FIELDS) -> pd.DataFrame:
    """Per `character`, commonest first: `code`, `name`, `visible`, `count`, `share` and `uncovered`."""
    counts = np.zeros(sys.maxunicode + 1, np.int64)
    for batch in batches(table, fields):
        found = np.bincount(_code_points(batch))
        counts[: len(found)] += found
    used = np.flatnonzero(counts)
    characters = [chr(code) for code in used]
    visible = np.array([unicodedata.category(character)[0] not in "CZM" for character in characters], bool)
    return ranked(_describe(characters).assign(visible=visible, count=counts[used]), "character")


def dashes(table: pd.DataFrame) -> pd.DataFrame:
    """Per kind of dash, its `count`, and how often it stands `between_spaces` and `within_words`."""
    roles = ("count", "between_spaces", "within_words")
    counts = np.zeros((len(DASHES), len(roles)), np.int64)
    for batch in batches(table):
        codes = _code_points(batch, between="\0")
        for row, dash in enumerate(DASHES):
            at = np.flatnonzero(codes == ord(dash))
            sides = (
                np.pad(codes, 1)[np.stack([at, at + 2])].view("<U1") if len(at) else np.empty((2, 0), "<U1")
            )
            counts[row] += [len(at), np.char.isspace(sides).all(0).sum(), np.char.isalnum(sides).all(0).sum()]
    return _describe(DASHES).assign(**dict(zip(roles, counts.T, strict=True)))


def _code_points(texts: pd.Series, between: str = "") -> NDArray[np.uint32]:
    return np.frombuffer(between.join(texts.tolist()).encode("utf-32-le"), "<u4")
