"""Patterns whose matches are deleted, and the mending of the gap they leave."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import regex

from shitlib import decoding
from shitlib.corpus import lists
from shitlib.corpus.rules import Rule, each
from shitlib.errors import ShitlibError

BUILT_IN = Path(__file__).with_name("blacklist.txt")
TEMPLATE = """\
# Your own phrases to delete, beside the built-in ones: one regular expression a line, in any letter case.
# A match deletes the phrase and keeps the row. Patterns see text with straight quotes and " – " as its dash.
#   \\bPressestelle informiert\\b        anywhere
#   {start}Wir bleiben dran{end}       only where it stands alone between dashes, colons or brackets
"""
SECONDS_PER_TEXT = 1.0

_WEEKDAY = (
    r"(?:mo(?:ntag)?|di(?:enstag)?|mi(?:ttwoch)?|do(?:nnerstag)?|fr(?:eitag)?|sa(?:mstag)?|so(?:nntag)?)"
    r"\.?,? ?(?:de[nm] )?"
)
_MONTH = (
    r"(?:jan(?:uar)?|feb(?:ruar)?|märz?|apr(?:il)?|mai|ju[nl]i?|aug(?:ust)?|(?:sept?|okt|nov|dez)(?:\w+ber)?)"
)
_DATE = (
    rf"(?:(?:{_WEEKDAY})?(?:[0-3]?\d\.?[/-] ?)?[0-3]?\d\. ?"
    rf"(?:[01]?\d\.(?: ?\d{{4}}|\d\d)?|{_MONTH}\b\.?(?: \d{{4}})?)"
    rf"|{_WEEKDAY}[0-3]?\d\.(?:[01]?\d)?|\d{{4}}-\d\d-\d\d)"
)
_NUMBER = r"(?:(?:nr\.?:?|nummer) ?)?\d+(?:(?:[-/]| – )\d+)?\b(?![.,]\d|-\w)"
_RELEASE = r"(?:\w*(?:meldung|mitteilung|bericht)(?:en)?|pm|pb)\b"
PLACEHOLDERS = {
    "{start}": r"(?<=^|[–:|!?.,;] |[/(\[*+] ?| -|\w- )",
    "{end}": r"(?=$| ?[–:/|()\[\]+*]|-(?: |$)| -|(?<=[.!]) )",
    "{date}": _DATE,
    "{reference}": rf"(?:{_RELEASE}(?=$| ?[–:)]|,? (?:nr\b|nummer|vom|\d))"
    r"|(?=nr\b|nummer|\d{3,6}(?:$| –|-\d)))"
    rf"(?>[,:]? ?(?:und |sowie )?(?:(?:vom|v\.) ?{_DATE}|{_NUMBER}|vo[nm] (?:heute|gestern)\b))"
    r"{0,12}(?<! )",
}

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?<?[=!]|\(\?>|\*\+|\{\d*,\d+\}|.")
# What may be absent at the start cannot decide whether a text matches, and only adds states to the automaton.
_OPTIONAL_START = regex.compile(
    r"^(?:\(\?:\)(?![?*+{])|(\((?:\\.|\[(?:\\.|[^\]])+\]|[^()\\\[]|(?1))*+\))[?*]\??)+"
)
_WIDER = {r"\b": "(?:)", r"\B": "(?:)", r"\w": r"[\w\x{80}-\x{10ffff}]", r"\Z": "$", "(?>": "(?:", "*+": "*"}


@dataclass(frozen=True)
class Pattern:
    name: str
    origin: str  # "line 3 of blacklist.txt"
    compiled: regex.Pattern[str]
    built_in: bool

    @property
    def opens(self) -> bool:
        """Whether the pattern is for the start of a text. No built-in one then has another alternative."""
        return self.compiled.pattern.startswith("^")

    @cached_property
    def rule(self) -> Rule:
        if not (self.built_in and self.opens):
            return Rule(self.origin, _trigger(self.compiled.pattern), each(self.delete))
        # Most rows open with such a phrase, and there the gap is closed by dropping the separators after it.
        match = regex.compile(f"(?:{self.compiled.pattern}){_OPENING.pattern}", regex.IGNORECASE).match
        behead = each(lambda text: text[found.end() :] if (found := match(text)) else text)
        return Rule(self.origin, _trigger(self.compiled.pattern), behead)

    def delete(self, text: str) -> str:
        timeout = (
            None if self.built_in else SECONDS_PER_TEXT
        )  # reading the clock costs more than most matches
        try:
            matches = list(self.compiled.finditer(text, timeout=timeout))
        except TimeoutError:
            raise ShitlibError(
                f"The pattern in {self.origin} takes too long on a text; avoid nested repeats such as (a+)+."
            ) from None
        for found in reversed(matches):
            if found[0].strip() and self._names_a_town(found):
                text = _join(text[: found.start()], found[0], text[found.end() :])
        return text

    def _names_a_town(self, found: regex.Match[str]) -> bool:
        """A group named `town` restricts the pattern to where it holds a real one."""
        if "(?P<town>" not in self.compiled.pattern or not found["town"]:
            return True
        from shitlib.corpus.towns import is_town

        return is_town([found["town"]])[0]


def load(own: str | Path | Iterable[str] | None = None, built_in: bool = True) -> list[Pattern]:
    """The built-in patterns, then those of a user's file or list."""
    patterns = list(_built_in()) if built_in else []
    label = Path(own).name if isinstance(own, str | Path) else "the blacklist"
    return patterns + [
        _compile(entry, entry, f"line {number} of {label}") for number, entry in lists.given(own)
    ]


@cache
def _built_in() -> list[Pattern]:
    text = BUILT_IN.read_text(encoding="utf-8")
    above = ["", "", *decoding.lines(text)]
    return [
        _compile(e, above[n].lstrip("# "), f"line {n} of the built-in list", True)
        for n, e in lists.entries(text)
    ]


def _compile(entry: str, name: str, origin: str, built_in: bool = False) -> Pattern:
    for placeholder, meaning in PLACEHOLDERS.items():
        entry = entry.replace(placeholder, meaning)
    try:
        compiled = regex.compile(entry, regex.IGNORECASE)
    except (regex.error, RecursionError, OverflowError) as error:
        cause = getattr(error, "msg", "it is too large")
        raise ShitlibError(f"The pattern in {origin} is no regular expression: {cause}.") from error
    if compiled.fullmatch(""):
        raise ShitlibError(
            f"The pattern in {origin} matches empty text; it must ask for at least one character."
        )
    return Pattern(name, origin, compiled, built_in)


def _trigger(pattern: str) -> str:
    """A wider pattern for RE2, which is fast but has no lookarounds and knows only ASCII letters."""
    kept, depth = [], 0
    for token in _TOKEN.findall(pattern):
        if depth:
            depth += (token[0] == "(") - (token == ")")
        elif token in ("(?=", "(?!", "(?<=", "(?<!"):
            kept.append("(?:)")
            depth = 1
        elif token[0] == "[" and re.search(r"\\[wW]", token):
            simple = token[1] != "^" and r"\W" not in token
            kept.append(f"(?:{token}|[^\\x00-\\x7f])" if simple else ".")
        elif token[0] == "{" and "," in token:  # counting would multiply the automaton's states
            kept.append("*" if token[1] in "0," else "+")
        else:
            kept.append(_WIDER.get(token, token))
    trigger = "(?i)" + _OPTIONAL_START.sub("", re.sub(r"\(\?P?<\w+>", "(?:", "".join(kept)))
    try:
        pc.match_substring_regex(pa.array([""]), trigger)
    except pa.ArrowInvalid:  # a back-reference, say: every text has to be looked at
        return ""
    return trigger


_OPENING = re.compile(r"(?:[ –:,;/|!.+*]|-(?!\d))*")
_SEPARATORS = " –-:,;/|+*"


def _join(left: str, cut: str, right: str) -> str:
    """Close the gap, and remove the separators and brackets that only the deleted phrase needed."""
    if not left:
        return _OPENING.sub("", right, count=1)
    spaced = " " in (left[-1:], cut[0], cut[-1], right[:1])
    left, right = left.rstrip(), right.lstrip()
    if left[-1:] + right[:1] in ("()", "[]"):
        return _join(left[:-1], "()", right[1:]) if cut != "()" else left + right
    if not left.strip(_SEPARATORS):
        return _join("", cut, right)
    bare = left.rstrip(_SEPARATORS)
    if not right.strip(_SEPARATORS + ".!?"):
        stop = right.strip(_SEPARATORS) or ("." if left[-1] == "," and cut[-1] == "." else "")
        return bare if bare[-1] in ".!?" else bare + stop
    if right[0] in ",;:.!?)]":
        return bare + right
    if left[-1] in "([":
        return left + right.lstrip(_SEPARATORS)
    if bare != left and right[0] in "–/|-+*":
        right = right.lstrip(_SEPARATORS)
    return f"{left} {right}" if spaced else left + right
