"""Teasers that only say where something happened."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_LINKS = r"an der|in der|ob der|auf der|vor der|am|im|in|bei|und|a\. ?d\.|i\."
# "Mülheim an der Ruhr" is a town; "Brand im Keller" and "Essen am Steuer" only begin with one.
_REGIONS = (
    "Main|Rhein|Ruhr|Neckar|Donau|Lahn|Saale|Elbe|Oder|Havel|Weser|Mosel|Inn|Isar|Lech|Tauber|Sieg|See|Harz|"
    "Bodensee|Breisgau|Allgäu|Taunus|Schwarzwald|Sauerland|Westfalen|Pfalz|Oberpfalz|Höhe|Weinstraße"
)
_NAME = r"[A-ZÄÖÜ][^ :!?\d]*"
_SHAPE = r"(?:(?:Ereignis|Tat|Unfall)?[oO]rt: )?\(?"
_SHAPE += rf"(?:[^ :!?\d]+|{_NAME}(?: (?:[–/|] |(?:{_LINKS}) )?\(?{_NAME}){{1,5}})[ :]?"
_LABEL = re.compile(r"^(?:\w*[oO]rt:|(?:Land)?[kK]reis|Stadt|Gemeinde|OT|Ortsteil|Stadtteil) ")
_DISTRICT = re.compile(
    r"(?:dorf|heim|hausen|berg|burg|feld|bach|tal|rath|rode|ingen|stadt|mitte|zentrum|nord|süd|ost|west|"
    r"viertel|kreis|land|westf|westfalen|ruhr|rheinl|rhld|lippe|main|saale|oder|straße|weg|platz)$",
    re.IGNORECASE,
)


def only_places(teasers: pd.Series) -> NDArray[np.bool_]:
    """True for "Köln", "Köln-Kalk" and "Halle (Westf.)", but not for "Essen gestohlen"."""
    short = teasers[teasers.str.len() <= 70]
    candidates = short[short.str.fullmatch(_SHAPE)].unique()
    return teasers.isin([teaser for teaser in candidates if _is_place(teaser)]).to_numpy(bool)


def _is_place(teaser: str) -> bool:
    parts = [_LABEL.sub("", part.strip(" .:")) for part in re.split(r" – |[,/|()]| und ", teaser)]
    parts = [part for part in parts if part]
    if not parts or not (_is_town(parts[0]) or parts[0].endswith("-Kreis")):
        return False
    return all(_is_town(part) or (" " not in part and _DISTRICT.search(part)) for part in parts[1:])


def _is_town(name: str) -> bool:
    """A town, perhaps with a river or a district attached. No list knows every district."""
    from shitlib.corpus.towns import is_town

    hyphens = [found.start() for found in re.finditer("-", name)]
    stems = [name[:at] for at in hyphens if re.fullmatch(r"-(?:Bad |Alt |Neu |Groß |St\. )?[^ ]+", name[at:])]
    stems.append(re.sub(rf" (?:{_LINKS}) (?:{_REGIONS})$", "", name))
    town, _, district = name.rpartition(" ")
    return any(is_town([name, *stems])) or (
        is_town([town])[0] and bool(is_town([district])[0] or _DISTRICT.search(district))
    )
