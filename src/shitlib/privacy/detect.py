"""Finding the stretches of text that point to a person or a place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shitlib.corpus import lists
from shitlib.errors import ShitlibError
from shitlib.privacy import invent, lexicon, local, patterns, rules, tokens, words
from shitlib.privacy.forms import ending, fold
from shitlib.privacy.traits import NOTHING, Judge, Traits

NAMES = ("person", "place", "demonym", "street", "address", "spot", "stem")
CONTACTS = ("phone", "email", "link", "plate")
KINDS = (*NAMES, *CONTACTS, "house", "postcode", "road", "age", "date", "addition", "doubt", "keep")
RULES = [(kind, variant) for kind, rule in rules.RULES for variant in tokens.parse(rule)]
LITERALS = {word for _, rule in rules.RULES for word in tokens.literals(rule)} | local.LITERALS
LISTED = {"FIRST", "LAST", "PERSON", "INITIAL", "TOWN", "PLACE"}
CHARACTERS_AT_ONCE = 1_500_000
WORDS_REMEMBERED = 500_000

Names = Iterable[str] | str | Path  # the entries, or a file with one a line


class Span(NamedTuple):
    text: int  # which text of its batch
    start: int
    end: int
    kind: str
    word: str  # the word that decides the replacement: Halle in "Halle (Saale)"
    traits: Traits
    before: str  # the token before the span

    @property
    def guessed(self) -> bool:
        """Whether it is taken for a person or town without being on a list of them."""
        return self.kind in ("person", "place") and not self.traits & LISTED


class Detector:
    """Knows the lexicon, the rules and a user's lists."""

    def __init__(self, persons: Iterable[str], places: Iterable[str], keep: Iterable[str]) -> None:
        overrides: dict[str, Traits] = {}
        self.phrases: dict[tuple[str, ...], str] = {}
        towns = {tuple(map(fold, re.findall(r"[\w-]+|\S", name))) for name in lexicon.load().long_towns}
        self.phrases |= dict.fromkeys((town for town in towns if len(town) > 1), "place")
        for kind, entries in (("keep", keep), ("place", places), ("person", persons)):
            for entry in entries:
                _, _, codes, vocabulary = tokens.cut(entry)
                phrase = tuple(fold(vocabulary[code]) for code in codes)
                if len(phrase) > 1:
                    self.phrases[phrase] = kind
                else:
                    overrides[phrase[0]] = frozenset({kind.upper(), "STRANGE"})
        self.lengths: dict[tuple[str, ...], set[int]] = {}
        for phrase in self.phrases:
            self.lengths.setdefault(phrase[:2], set()).add(len(phrase))
        self.judge = Judge(LITERALS, overrides, self.lengths)
        self._judge = lru_cache(WORDS_REMEMBERED)(self.judge)

    def localities(self, parts: Iterable[Sequence[str]]) -> list[str]:
        """The ordinary-looking words that these batches of texts use as names of places."""
        tally = local.Tally()
        for texts in parts:
            found = tokens.Tokens(texts, self._judge, KINDS)
            self._mark_names(found)
            tally.add(found)
        return tally.names(self._judge)

    def find(self, texts: Sequence[str], per_row: int = 1, localities: Iterable[str] = ()) -> list[Span]:
        """The spans of all texts, in order and without overlap. Each `per_row` texts belong together."""
        found = tokens.Tokens(texts, local.knowing(localities, self._judge), KINDS)
        origins = found.ends[found.edges]
        contacts = self._mark_contacts(found, texts, origins)
        self._mark_names(found)
        self._mark_repeats(found, per_row)

        marks, number = found.marks, found.kinds
        at = np.flatnonzero(marks)
        at = at[~np.isin(marks[at], [number[kind] for kind in (*CONTACTS, "keep")])]
        # A town with its additions is one span, and so is a date in words.
        joining = np.where(marks == number["addition"], number["place"], marks)
        joins = np.isin(joining[at], [number["place"], number["date"]]) & (joining[at] == joining[at - 1])
        joins &= ~((marks[at] == marks[at - 1]) & found.fit("DATE", at))
        first, last = at[~joins], at[np.append(~joins[1:], True)[: len(at)]]
        cores = np.append(at[marks[at] != number["addition"]], len(marks))
        core = cores[np.searchsorted(cores, first)]
        first, last, core = first[core <= last], last[core <= last], core[core <= last]
        owners = found.owners(first)
        codes = found.codes[core].tolist()
        fields = zip(
            owners.tolist(),
            (found.starts[first] - origins[owners]).tolist(),
            (found.ends[last] - origins[owners]).tolist(),
            map(KINDS.__getitem__, (marks[core] - 1).tolist()),
            map(found.vocabulary.__getitem__, codes),
            map(found.traits.__getitem__, codes),
            map(found.vocabulary.__getitem__, found.codes[first - 1].tolist()),
            strict=True,
        )
        return sorted([*map(Span._make, fields), *contacts])

    def _mark_contacts(
        self, found: tokens.Tokens, texts: Sequence[str], origins: tokens.Positions
    ) -> list[Span]:
        spans = []
        for text, start, end, kind in patterns.search(texts):
            first = found.ends.searchsorted(origins[text] + start, "right")
            last = found.starts.searchsorted(origins[text] + end)
            if not found.marks[first:last].any():
                found.marks[first:last] = found.kinds[kind]
                start, end = (
                    int(found.starts[first] - origins[text]),
                    int(found.ends[last - 1] - origins[text]),
                )
                spans.append(Span(text, start, end, kind, texts[text][start:end], NOTHING, ""))
        return spans

    def _mark_names(self, found: tokens.Tokens) -> None:
        self._mark_phrases(found)
        for kind, rule in RULES:
            found.apply(kind, rule)

    def _mark_phrases(self, found: tokens.Tokens) -> None:
        openings = found.where("OPENS")
        for at in openings[found.fit("CONTINUES", openings + 1)].tolist():
            pair = tuple(fold(found.vocabulary[code]) for code in found.codes[at : at + 2])
            for length in self.lengths.get(pair, ()):
                spelt = [found.vocabulary[code] for code in found.codes[at : at + length]]
                kind = self.phrases.get(tuple(map(fold, spelt)))
                if kind == "place" and fold(spelt[0]) in words.CUES["PREFIX"] and spelt[-1].isalpha():
                    found.mark("addition", np.arange(at, at + length - 1))
                if kind:
                    found.mark(kind, np.arange(at, at + length))

    def _mark_repeats(self, found: tokens.Tokens, per_row: int) -> None:
        """A word that is a name once in a row is that name throughout the row."""
        folded = " ".join(found.vocabulary).casefold().split(" ")
        for kind, slot in (("person", "CAP&!ARTICLE|AT"), ("place", "CAP&TOWN|STRANGE|VILLAGE&!KEEP")):
            named = found.where(f"@{kind}")
            named = named[found.fit(slot, named)]
            stems = {folded[code] for code in np.unique(found.codes[named]).tolist()}
            numbers = {stem: number for number, stem in enumerate(sorted(stems), 1)}
            numbers = {stem + "s": number for stem, number in numbers.items()} | numbers
            same = np.fromiter(map(numbers.get, folded, repeat(0)), np.int32)
            others = found.where("CAP")
            others = others[same[found.codes[others]] > 0]
            others = others[np.isin(found.marks[others], [0, found.kinds["doubt"]])]
            if kind == "place":
                others = others[found.fit(rules.NO_ARTICLE, others - 1)]
            wanted, known = (
                found.owners(at) // per_row * (len(stems) + 1) + same[found.codes[at]]
                for at in (others, named)
            )
            found.marks[others[np.isin(wanted, known)]] = found.kinds[kind]


def entries(names: Names) -> tuple[str, ...]:
    """A user's list or the lines of a file, tidied and in a fixed order."""
    return tuple(sorted({" ".join(name.split()) for _, name in lists.given(names)}))


@lru_cache(4)
def detector(persons: tuple[str, ...], places: tuple[str, ...], keep: tuple[str, ...]) -> Detector:
    return Detector(persons, places, keep)


def batches(sizes: Iterable[int]) -> Iterator[slice]:
    """Runs of rows that hold about `CHARACTERS_AT_ONCE` characters, which bounds the memory."""
    filled = np.cumsum(np.fromiter(sizes, np.int64) + 1) // CHARACTERS_AT_ONCE
    bounds = [0, *(np.flatnonzero(np.diff(filled)) + 1).tolist(), len(filled)]
    return map(slice, bounds, bounds[1:])


def _filled(texts: Iterable[str | None]) -> list[str]:
    if isinstance(texts, str):
        raise ShitlibError("Give a list of texts, not a single text.")
    return [text if isinstance(text, str) else "" for text in texts]


def localities(
    texts: Iterable[str | None], persons: Names = (), places: Names = (), keep: Names = ()
) -> list[str]:
    """The words that look ordinary, but that these texts, taken together, use as names of places."""
    filled = _filled(texts)
    finder = detector(entries(persons), entries(places), entries(keep))
    return finder.localities(filled[batch] for batch in batches(map(len, filled)))


def spans(
    texts: Iterable[str | None],
    persons: Names = (),
    places: Names = (),
    keep: Names = (),
    localities: Names = (),
) -> list[list[Span]]:
    """For each text, everything that pseudonymising would replace or, with the kind `doubt`, reject."""
    filled, known = _filled(texts), entries(localities)
    finder = detector(entries(persons), entries(places), entries(keep))
    found: list[list[Span]] = [[] for _ in filled]
    for batch in batches(map(len, filled)):
        for span in finder.find(filled[batch], localities=known):
            found[batch.start + span.text].append(span)
    return found


def real_names(
    texts: Iterable[str | None],
    invented: Names = (),
    *,
    persons: Names = (),
    places: Names = (),
    keep: Names = (),
) -> list[list[str]]:
    """For each text, the words that name a real person or place, and real contact data.

    The names that `pseudonymise` invents do not count, nor do those in `invented`.
    """
    ours = _invented(entries(invented))
    return [
        [span.word for span in found if _is_real(span, ours)] for found in spans(texts, persons, places, keep)
    ]


_invented = lru_cache(4)(invent.forms)
_STEMS = tuple(invent.STREET_STEMS.casefold().split())


def _is_real(span: Span, ours: frozenset[str]) -> bool:
    word = fold(span.word)
    if span.kind in CONTACTS:
        return not (
            span.word.startswith((invent.AREA_CODE, invent.PLATE_DISTRICT)) or word.endswith(invent.DOMAIN)
        )
    if span.kind not in NAMES or word in ours:
        return False
    if word.startswith(_STEMS) and not span.traits & {"TOWN", "LAST"}:
        return not (ending(word, (*invent.HEADS, *invent.LANDSCAPES)) or word.rstrip("-") in _STEMS)
    return not ("-" in word and word.split("-")[0] in ours and "PLACE" not in span.traits)
