"""The template language of the files in `data/` (see docs/sample.md), rendered for many rows at once."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shitlib.sample import german

Texts = NDArray[np.object_]
Rows = NDArray[np.intp]

LISTING = re.compile(r"\s*[mfnp] ")
LABEL = re.compile(r"([a-z_]+): ")
RANGE = re.compile(r"(\d+)\.\.(\d+)")
MARKS = re.compile(r"[][{}|\n]")


class Choice(NamedTuple):
    """`[a|b]`. Choices with one label, `[hurt: a|b]`, take the same branch within a row."""

    label: str | None
    options: list[str]
    plain: Texts | None  # the options, if none needs rendering


class Word(NamedTuple):
    """`{name}`, or `{name.1}` for a further field of the same entry."""

    name: str
    field: int


class Agreement(NamedTuple):
    """`{who: hat/haben}` by number, or four forms by gender."""

    name: str
    forms: Texts


class Phrase(NamedTuple):
    """`{einem alt~ who}`, `{seinen car of who}`, or `{der =who}` without the noun itself."""

    article: str
    adjectives: str
    name: str
    silent: bool
    owner: str


Part = str | Choice | Word | Agreement | Phrase


def _outer_marks(text: str) -> Iterator[re.Match[str]]:
    depth = 0
    for mark in MARKS.finditer(text):
        depth -= mark[0] in "]}"
        if depth == 0:
            yield mark
        depth += mark[0] in "[{"
    if depth:
        raise ValueError(f"Unbalanced brackets in {text!r}")


@cache
def choice(text: str, label: str | None = None, field: int = 0) -> Choice:
    """The alternatives between bars or line ends, or the numbers of a range such as `2..9`."""
    if numbers := RANGE.fullmatch(text):
        options = [str(number) for number in range(int(numbers[1]), int(numbers[2]) + 1)]
    else:
        cuts = [-1, *(mark.start() for mark in _outer_marks(text) if mark[0] in "|\n"), len(text)]
        options = [text[cuts[i] + 1 : cuts[i + 1]].split(" :: ")[field] for i in range(len(cuts) - 1)]
    plain = not any("[" in option or "{" in option for option in options)
    return Choice(label, options, np.array(options, object) if plain else None)


@cache
def _slot(text: str) -> Part:
    if label := LABEL.match(text):
        forms = text[label.end() :].split("/")
        return Agreement(label[1], np.array(forms if len(forms) == 4 else [forms[0]] * 2 + forms, object))
    if " " not in text:
        name, _, field = text.partition(".")
        return Word(name, int(field or 0))
    text, _, owner = text.partition(" of ")
    article, *adjectives, name = text.split(" ")
    silent = name.startswith("=") or article in german.PRONOUNS
    return Phrase(article, " ".join(adjectives), name.lstrip("="), silent, owner)


@cache
def parse(template: str) -> list[Part]:
    parts: list[Part] = []
    start = 0
    for mark in _outer_marks(template):
        text, start = template[start : mark.start()], mark.end()
        if mark[0] == "}":
            parts.append(_slot(text))
        elif mark[0] == "]":
            label = LABEL.match(text)
            parts.append(choice(text[label.end() :], label[1]) if label else choice(text))
        elif text:
            parts.append(text)
    return [*parts, template[start:]] if start < len(template) or not parts else parts


class Scene:
    """`size` tellings of one story. A word, once drawn for a row, stays the same in all its texts."""

    def __init__(
        self, size: int, words: Mapping[str, str], facts: Mapping[str, Texts], random: np.random.RandomState
    ) -> None:
        self.size, self.words, self.facts, self.random = size, words, facts, random
        self.draws: dict[str, NDArray[np.float64]] = {}

    def tell(self, template: str) -> Texts:
        """One text per row."""
        return np.full(self.size, self._choose(choice(template), np.arange(self.size)), object)

    def _render(self, template: str, rows: Rows) -> Texts | str:
        text: Texts | str | None = None
        for part in parse(template):
            piece = part if isinstance(part, str) else self._part(part, rows)
            text = piece if text is None else text + piece
        return "" if text is None else text

    def _part(self, part: Choice | Word | Agreement | Phrase, rows: Rows) -> Texts | str:
        if isinstance(part, Choice):
            return self._choose(part, rows)
        if isinstance(part, Phrase):
            return self._phrase(part, rows)
        if isinstance(part, Agreement):
            return part.forms[self._genders(part.name, rows)]
        if part.name in self.facts:
            return self.facts[part.name][rows]
        if LISTING.match(entries := self._entries(part.name)):
            return self._phrase(Phrase("nom", "", part.name, False, ""), rows)
        return self._choose(choice(entries, part.name, part.field), rows)

    def _entries(self, name: str) -> str:
        entries = self.words[name]
        return self._entries(entries[1:]) if entries[0] == "@" else entries

    def _pick(self, label: str | None, count: int, rows: Rows) -> Rows:
        if label is None:
            return (self.random.random_sample(len(rows)) * count).astype(np.intp)
        if label not in self.draws:
            self.draws[label] = self.random.random_sample(self.size)
        return (self.draws[label][rows] * count).astype(np.intp)

    def _choose(self, part: Choice, rows: Rows) -> Texts | str:
        if len(part.options) == 1:
            return self._render(part.options[0], rows)
        picked = self._pick(part.label, len(part.options), rows)
        if part.plain is not None:
            return part.plain[picked]
        texts = np.empty(len(rows), object)
        for number, option in enumerate(part.options):
            (these,) = (picked == number).nonzero()
            if len(these):
                texts[these] = self._render(option, rows[these])
        return texts

    def _genders(self, name: str, rows: Rows) -> Rows:
        genders = german.genders(self._entries(name))
        return genders[self._pick(name, len(genders), rows)]

    def _phrase(self, part: Phrase, rows: Rows) -> Texts:
        listing = self._entries(part.name)
        picked = self._pick(part.name, len(german.nouns(listing)), rows)
        if not (part.adjectives or part.owner or part.silent):
            return german.with_article(listing, part.article)[picked]
        genders = german.genders(listing)[picked]
        texts = german.article_forms(part.article)[genders]
        if part.owner:
            texts = german.OWNER_STEMS[self._genders(part.owner, rows)] + texts
        if part.adjectives:
            endings = german.ARTICLES[part.article].endings
            stems = np.full(len(rows), self._render(part.adjectives, rows), object)
            texts += " "
            texts += np.array(
                [s.replace("~", endings[g]) for s, g in zip(stems, genders, strict=True)], object
            )
        if not part.silent:
            texts += " " + german.declined(listing, part.article)[picked]
        return np.array([" ".join(text.split()) for text in texts], object)
