"""Spoil clean releases in the ways real archives are spoilt, and note where."""

import html.entities
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from shitlib.sample.grammar import Scene, Texts
from shitlib.sample.stories import material, tell

PERSONAL = ("man", "woman", "surname", "initials", "plate", "phone", "email")
PLACES = ("town", "district", "demonym", "street", "address", "postcode")
KINDS = {"man": "person", "woman": "person"}
COPIES = {"exact_duplicate": 0.012, "near_duplicate": 0.012, "shared_teaser": 0.006}
FOREIGN_SHARE = 0.003
COPY_REACH = 12  # rows between a release and its copy: a few days at the default size


class Mark(NamedTuple):
    row: int
    kind: str
    column: str
    value: str | None
    clean: str | None = None
    original: int | None = None


def _entities(text: str) -> str:
    return re.sub("[äöüÄÖÜß]", lambda letter: f"&{html.entities.codepoint2name[ord(letter[0])]};", text)


def _misread(text: str) -> str:
    return re.sub("[äöüÄÖÜß–„]", lambda letter: letter[0].encode().decode("cp1252"), text)


@cache
def _as_town(name: str) -> re.Pattern[str]:
    """`in Essen` and `Essen: `, but neither `das Essen` nor `Essener` nor `Essen-Kray`."""
    return re.compile(rf"{name}(?![\w-])(?:(?<![a-z] {name})|(?<=(?: in|aus|bei|ach|für) {name}))")


# Faults of encoding. Each changes a whole text, so none can be written as a template.
GARBLERS: dict[str, Callable[[str], str]] = {
    "entity": _entities,
    "numeric_entity": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "double_entity": lambda text: _entities(text).replace("&", "&amp;"),
    "mojibake": _misread,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "c1_control": lambda text: re.sub("[„“–]", lambda mark: mark[0].encode("cp1252").decode("latin-1"), text),
    "quote": lambda text: re.sub("[„“]", '"', text),
    "guillemet": lambda text: text.replace("„", "»").replace("“", "«"),
}


class Spoiler:
    """Changes `columns` in place. No row gets two faults, so each can be checked on its own."""

    def __init__(
        self, columns: dict[str, Texts], named: dict[str, Texts], random: np.random.RandomState
    ) -> None:
        self.columns, self.named, self.random = columns, named, random
        self.n = len(columns["headline"])
        self.marks: list[Mark] = []
        self.free = np.ones(self.n, bool)

    def take(self, share: float, fits: Callable[[int], object] | None = None) -> list[int]:
        """Untouched rows that fit: at least two, from a sample of 400 up."""
        count = max(round(share * self.n), min(2, self.n // 200))
        rows: list[int] = []
        for row in self.random.permutation(np.flatnonzero(self.free)):
            if len(rows) == count:
                break
            # Faults stay out of rows that name someone, so every such name stands there verbatim.
            if (fits is None or fits(row)) and not self.names_someone(row):
                rows.append(int(row))
        self.free[rows] = False
        return rows

    def put(self, row: int, kind: str, column: str, text: str, value: str | None = None) -> None:
        self.marks.append(
            Mark(row, kind, column, text if value is None else value, self.columns[column][row])
        )
        self.columns[column][row] = text

    def scene(self, rows: list[int]) -> Scene:
        facts = {name: values[rows] for name, values in (self.named | self.columns).items()}
        facts["newline"] = np.full(len(rows), "\n", object)  # in a template it would end the alternative
        return Scene(len(rows), material("words.toml"), facts, self.random)

    def copy_releases(self) -> None:
        for kind, share in COPIES.items():
            # Only a long headline is still near its original after one more word.
            for original in self.take(share, self._is_long if kind == "near_duplicate" else None):
                later = original + np.flatnonzero(self.free[original : original + COPY_REACH])
                if len(later):
                    self._copy(kind, original, int(self.random.choice(later)))

    def _is_long(self, row: int) -> bool:
        return len(re.findall(r"\w+", self.columns["headline"][row])) >= 8

    def _copy(self, kind: str, original: int, row: int) -> None:
        self.free[row] = False
        for values in (self.columns | self.named).values():
            values[row] = values[original]
        if kind != "exact_duplicate":
            self.columns["headline"][row] = self.scene([row]).tell(material("dirt.toml")["copies"][kind])[0]
        column = "teaser" if kind == "shared_teaser" else "headline"
        self.marks.append(Mark(row, kind, column, self.columns[column][row], original=original))

    def translate(self) -> None:
        languages = material("foreign.toml")
        for language, story in languages.items():
            rows = self.take(FOREIGN_SHARE / len(languages))
            self.columns["headline"][rows], self.columns["teaser"][rows] = tell(story, self.scene(rows))
            self.columns["category"][rows] = "Prävention"
            self.columns["story"][rows] = "foreign"
            self.marks += [Mark(row, "language", "headline", language) for row in rows]

    def insert(self, kind: str, column: str, share: float, at: str, text: str) -> None:
        """Put `text` at the `start` or `end`, in place of `all`, or in place of the first match of `at`."""
        place = re.compile({"start": r"\A", "end": r"\Z", "all": r"(?s)\A.*"}.get(at, at))
        cells = self.columns[column]
        rows = self.take(share, lambda row: place.search(cells[row]))
        for row, value in zip(rows, self.scene(rows).tell(text), strict=True):
            before, after = place.split(cells[row], maxsplit=1)
            self.put(row, kind, column, before + value + after, value)

    def garble(self, kind: str, column: str, share: float) -> None:
        garbler, cells = GARBLERS[kind], self.columns[column]
        for row in self.take(share, lambda row: garbler(cells[row]) != cells[row]):
            self.put(row, kind, column, garbler(cells[row]))

    def names_someone(self, row: int) -> bool:
        text = self.columns["headline"][row] + self.columns["teaser"][row]
        return any(self.named[kind][row] in text for kind in PERSONAL)


def spans(columns: dict[str, Texts], named: dict[str, Texts]) -> list[Mark]:
    """Where the names drawn for a row stand in its texts."""
    return [
        Mark(row, KINDS.get(kind, kind), column, value)
        for column in ("headline", "teaser")
        for kind in PERSONAL + PLACES
        for row, (value, text) in enumerate(zip(named[kind], columns[column], strict=True))
        if value in text and (kind != "town" or _as_town(value).search(text))
    ]


def spoil(columns: dict[str, Texts], named: dict[str, Texts], random: np.random.RandomState) -> list[Mark]:
    """Plant copies, other languages and dirt in `columns`, and say where."""
    spoiler = Spoiler(columns, named, random)
    spoiler.copy_releases()
    spoiler.translate()
    for fault in material("dirt.toml")["faults"]:
        (spoiler.insert if "text" in fault else spoiler.garble)(**fault)
    return spoiler.marks
