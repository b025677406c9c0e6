"""Phone numbers, licence plates and addresses on the internet, which cut across tokens."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.privacy import lexicon

# Every repeat is bounded, so the time is linear in the length of any text.
GAP = r"[\s/()–-]{0,4}"
PHONE = rf"""
    (?<![\w.,:/])(?<!\d-)(?P<phone>
        (?:\+\s?\d{{1,3}}|\(0[1-9]\d{{1,4}}\)|0\s?[1-9]|00[1-9])(?:{GAP}\d|\.(?=\d{{3}})\d){{5,16}}
        (?:\s?(?:bis|oder|/)\s?-\s?\d{{1,5}})?
    )(?!\d|[.,:]\d\d?\b)"""
PHONE_AFTER_CUE = rf"""
    (?i:\b(?:tel|telefon|fon|fax|mobil|handy|durchwahl|hotline|\w{{0,12}}(?:ruf|telefon|handy|fax)-?n(?:umme)?rn?))
    [\s.:()-]{{1,5}}(?:(?i:nr|nummer|unter)[\s.:]{{1,3}})?(?P<phone>(?!11[02]\b)\d(?:{GAP}\d|\.\d){{3,16}})"""
EMAIL = r"""
    (?<![\w.+-])(?P<email>[\w.+-]{1,64}\s?(?:@|[(\[]at[)\]])\s?[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2,12})"""
HANDLE = r"(?<![\w.])(?P<link>@\w[\w.]{1,40}\w)"
LINK = r"""
    (?<![\w@.-])(?P<link>(?:https?://|www\.)[^\s<>"]{0,2000}[\w/]
    | [\w-]{2,63}(?:\.[\w-]{2,63}){0,4}\.(?:de|com|org|net|nrw|eu|info)\b(?:/[^\s<>"]{0,2000}[\w/])?)"""
PLATE = r"""
    (?<![\w-])(?P<plate>(?P<district>[A-ZÄÖÜ]{1,3})(?P<joint>\s?[-–:]\s?|\s{1,2})
    [A-Z]{1,2}\s?[-–]?\s?[1-9]\d{0,3}[EH]?)(?!\w|[.,:]\d)"""
PLATE_AFTER_CUE = r"""
    (?i:kennzeichen|nummernschild|kennz\.)\w{0,3}(?:\s(?:lautet|lautete|lauten))?[\s:("„“']{1,4}
    (?P<plate>(?=[A-ZÄÖÜa-z\s-]{0,9}\d)(?:
        [A-ZÄÖÜ]{1,4}(?:[\s–-]{0,3}[A-Z\d]{1,5}){1,3} | \d{1,4}[\s-]{0,3}[A-Z]{2,3}(?:[\s-]?\d{1,3})?
        | [A-ZÄÖÜa-z]{1,3}-[A-Za-z]{1,2}[\s-]?\d{1,4}
    ))(?!\w)"""
NO_DISTRICTS = frozenset({"POL", "BAB", "VW", "BMW", "PKW", "LKW", "DIN", "KTM", "MAN", "AMG", "FW", "LPI"})
RUNNING_NUMBER = re.compile(r"\d\d(0[1-9]|1[0-2])[0-3]\d\s{0,2}[-–]\s{1,2}\d{1,4}")  # 090426 - 584

# RE2 picks out the few texts that Python's slower engine has to read.
SEARCHES = [
    (sieve, re.compile(pattern, re.VERBOSE))
    for sieve, patterns in {
        r"@|[(\[]at[)\]]|://|www\.|\.(de|com|org|net|nrw|eu|info)\b": (EMAIL, LINK, HANDLE),
        r"[0+][\pZ\s/()–-]*([0-9][\pZ\s/()–-]*){5}|0[0-9]{2,4}\.[0-9]{3}": (PHONE,),
        r"(?i)(tel|fon|fax|mobil|handy|wahl|line|nummern?|nr)[\pZ\s.:()-]+(unter.)?[0-9]": (PHONE_AFTER_CUE,),
        r"\b[A-ZÄÖÜ]{1,3}[\pZ\s:–-]+[A-Z]{1,2}[\pZ\s–-]*[1-9]|[ÄÖÜ][\pZ\s:–-]+[A-Z]": (PLATE,),
        r"(?i)kennz|nummernschild": (PLATE_AFTER_CUE,),
    }.items()
    for pattern in patterns
]


def search(texts: Sequence[str]) -> Iterator[tuple[int, int, int, str]]:
    """The number of the text, start, end and kind of each match. Matches may overlap."""
    column = pa.array(texts, pa.large_string())
    hits = {s: np.flatnonzero(pc.match_substring_regex(column, s)).tolist() for s in dict(SEARCHES)}
    for sieve, pattern in SEARCHES:
        kind = next(iter(pattern.groupindex))
        for number in hits[sieve]:
            for match in pattern.finditer(texts[number]):
                if _plausible(match):
                    yield number, *match.span(kind), kind


def _plausible(match: re.Match[str]) -> bool:
    if "district" in match.re.groupindex:
        listed = match["district"] in lexicon.load().plate_districts
        return match["district"] not in NO_DISTRICTS and (listed or "-" in match["joint"])
    return not (match.re.pattern == PHONE and RUNNING_NUMBER.fullmatch(match["phone"]))
