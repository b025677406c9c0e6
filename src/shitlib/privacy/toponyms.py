"""How German builds the names of streets, regions and inhabitants. All words here are case-folded."""

import re
from collections.abc import Iterator, Mapping

from shitlib.privacy import lexicon, words
from shitlib.privacy.forms import ending

Tags = frozenset[str]

# Read backwards, so that one look at the last letters settles most words.
STREET_ENDING = re.compile(f"(se?)?({'|'.join(e[::-1] for e in words.STREETS + words.WAYS)})").match
REGION = re.compile("(nord|süd|ost|west|mittel|ober|nieder|unter)+(.+)")
QUARTER = re.compile("(nord|süd|ost|west)+(end|stadt|hafen)s?").fullmatch
DEMONYM = re.compile(r"(.{3,}?)(er|ern|ers|erin|erinnen)")
OF_A_CITY = re.compile(r"(.{4,}?)i?sche[mnrs]?")  # Hallesches Tor


def _tags(word: str) -> Tags:
    return lexicon.load().tags.get(word, frozenset())


def is_region(word: str) -> bool:
    if not (parts := REGION.fullmatch(word)) or "country" in _tags(word[:-1]):
        return False
    tags = _tags(parts[2])
    listed = {"region", "proper"} <= tags and not tags & {"common", "first", "last"}
    return listed or parts[2] in words.REGIONS or parts[2].removesuffix("s") in words.REGIONS


def street(word: str, tags: Tags) -> str:
    """STREET for the name of one, WAY for a word for a kind of street, and else the empty string."""
    if not STREET_ENDING(word[::-1]):
        return ""
    sure = ending(word, words.STREETS)
    head = sure or ending(word, words.WAYS)
    if head == word or ending(word, words.GENERIC) not in ("", "landstrasse") or word == "landstrasse":
        return "WAY"
    if sure:
        return "STREET"
    usual = head in ("weg", "platz", "damm", "brücke", "park", "graben")
    if head in ("viertel", "vorstadt") or (head in ("weg", "platz") and not tags & {"common", "word"}):
        return "STREET"
    if "common" in tags or "word" in tags or ("noun" in tags and "proper" not in tags):
        return "WAY" if usual else ""
    # Engineering and Döring only end like a ring.
    if len(word) - len(head) < 3 or tags & {"town", "first", "last"} or word.endswith(("ering", "oring")):
        return ""
    return "STREET"


def town_of(word: str, overrides: Mapping[str, Tags]) -> str:
    """The town whose inhabitants the word names, or the empty string."""
    if "sche" in word and (adjective := OF_A_CITY.fullmatch(word)):
        city = _tags(adjective[1])
        if {"city", "proper"} <= city and "country" not in city and "noun" not in _tags(word):
            return adjective[1]
    match = word.endswith(("er", "ern", "ers", "erin", "erinnen")) and DEMONYM.fullmatch(word)
    if not match:
        return ""
    stem = match[1]
    own = _tags(stem + "er")
    if "town" in own or ("first" in own and "usual" in own):
        return ""
    if not own and "common" in _tags(word):
        return ""  # a Konzern has nothing to do with Konz
    ordinary = "common" in own or "word" in own or "usual" in own
    for town in _towns_behind(stem):
        tags = _tags(town)
        if "PLACE" in overrides.get(town, ()):
            return town
        if "town" not in tags or ("country" in tags and "metropolis" not in tags):
            continue
        if not ordinary and not ("noun" in own and ("common" in tags or "city" not in tags)):
            return town
        village = town.endswith(words.VILLAGES)
        if ("demonym" in own and "metropolis" in tags) or (village and ("demonym" in own or not ordinary)):
            return town
        large = "metropolis" in tags and (town == stem or "common" not in tags)
        if "city" in tags and "word" not in own and ("demonym" in own or large):
            return town
    # Most districts are on no list, but their endings give them away.
    known = (own | _tags(stem)) & {"noun", "word", "last", "first"}
    return (
        stem if ("demonym" in own or not known) and stem.endswith(("heim", "dorf", "hausen", "stedt")) else ""
    )


def _towns_behind(stem: str) -> Iterator[str]:
    yield from (stem, stem + "en", stem + "e")
    for derived, original in (("n", "en"), ("häus", "hausen"), ("höf", "hofen"), ("städt", "stadt")):
        if stem.endswith(derived):
            yield stem.removesuffix(derived) + original
    for derived, original in (("ens", "e"), ("ens", "a"), ("an", ""), ("eran", "er"), ("l", "el")):
        if stem.endswith(derived):
            yield stem.removesuffix(derived) + original
