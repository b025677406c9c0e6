"""Find the training texts that give a benchmark away."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from shitlib import text
from shitlib.corpus.table import as_text
from shitlib.errors import ShitlibError
from shitlib.split.wording import Hashes, Ints, wordings

CHECKS = ("exact", "8-gram", "article")
RUN = 8
# Fewer words than this meet by chance, so they count only as a whole sentence or line.
SHORTEST_QUOTATION = 4
TEXT_COLUMNS = ("text", "sentence", "headline", "teaser", "before", "after")
ARTICLE_COLUMNS = ("article", "title", "url")
BATCH = 5_000  # texts at a time, so that the arrays stay in the processor's cache

_SENTENCE_END = re.compile(r"[.!?…\"„“”«»\n\r](?<!\d\.(?=\d))")
_LETTER = re.compile(r"[^\W_]")
_HYPHENATION = re.compile(r"-\r?\n[ \t]*")

Texts = Iterable[str | None] | pd.DataFrame
Labels = Iterable[Any] | None


def decontaminate(
    texts: Texts,
    benchmark: Texts,
    *,
    articles: Labels = None,
    benchmark_articles: Labels = None,
    sources: Labels = None,
) -> pd.DataFrame:
    """One row per text: `contaminated`, the first `reason` in CHECKS, a flag per check, and `source`.

    `match` is the position of a benchmark item that the text gives away. In a frame, every column of
    TEXT_COLUMNS is checked; `source` and the first of ARTICLE_COLUMNS stand in for the keywords.
    """
    own, held = _Side(texts, "texts"), _Side(benchmark, "benchmark")
    own_articles = own.labels(articles, ARTICLE_COLUMNS, "articles")
    held_articles = held.labels(benchmark_articles, ARTICLE_COLUMNS, "benchmark_articles")
    if (own_articles is None) != (held_articles is None) and not (
        articles is None and benchmark_articles is None
    ):
        raise ShitlibError("The article check needs both articles and benchmark_articles.")
    source = own.labels(sources, ("source",), "sources")

    matches = np.full((len(CHECKS), own.count), -1)
    index = _Index(held.texts)
    for first in range(0, len(own.texts), BATCH):
        for check, (found, items) in enumerate(index.search(own.texts[first : first + BATCH])):
            matches[check, own.rows[first + found]] = held.rows[items]
    if own_articles is not None and held_articles is not None:
        matches[-1] = _same_article(own_articles, held_articles)

    hits = matches >= 0
    contaminated, reason = hits.any(axis=0), hits.argmax(axis=0)
    columns = {
        "contaminated": contaminated,
        "reason": pd.Series(CHECKS, dtype="str").array.take(
            np.where(contaminated, reason, -1), allow_fill=True
        ),
        **dict(zip(CHECKS, hits, strict=True)),
        "match": pd.arrays.IntegerArray(matches[reason, np.arange(own.count)], ~contaminated),
        "source": pd.Series(index=range(own.count), dtype="str").array if source is None else source.array,
    }
    return pd.DataFrame(columns, index=own.index)


class _Side:
    """Training data or benchmark as a flat list of `texts`, each belonging to one of `rows`."""

    def __init__(self, given: Texts, name: str) -> None:
        self.index = given.index if isinstance(given, pd.Series | pd.DataFrame) else None
        self.columns: dict[str, pd.Series] = {}
        if isinstance(given, pd.DataFrame):
            self.columns = {str(label).strip().lower(): column for label, column in given.items()}
            fields = [text.strings(as_text(self.columns[c])) for c in TEXT_COLUMNS if c in self.columns]
            if not fields:
                raise ShitlibError(f"The {name} table needs one of the columns {', '.join(TEXT_COLUMNS)}.")
        elif isinstance(given, Iterable) and not isinstance(given, dict | bytes):
            entries = given if isinstance(given, str | pd.Series) else list(given)
            if nested := set(map(type, entries)) & {tuple, list, dict, bytes}:
                raise ShitlibError(
                    f"Each entry of the {name} must be a string, not a {nested.pop().__name__}."
                )
            fields = [text.strings(entries)]
        else:
            raise ShitlibError(f"{name} must be a list of texts or a table, not a {type(given).__name__}.")
        self.count = len(fields[0])
        self.texts = [entry for field in fields for entry in field]
        # A hyphen at the end of a line may or may not belong to the word, so both readings are checked.
        wrapped = [at for at, entry in enumerate(self.texts) if "\n" in entry and _HYPHENATION.search(entry)]
        self.rows = np.concatenate([np.arange(len(self.texts)), np.array(wrapped, np.int64)]) % max(
            self.count, 1
        )
        self.texts += [_HYPHENATION.sub("", self.texts[at]) for at in wrapped]

    def labels(self, given: Labels, columns: tuple[str, ...], name: str) -> pd.Series | None:
        if given is None:
            return next((as_text(self.columns[c]) for c in columns if c in self.columns), None)
        values = [given] * self.count if isinstance(given, str) else list(given)
        # A benchmark's articles may simply be listed, each once.
        if len(values) != self.count and name != "benchmark_articles":
            raise ShitlibError(f"There are {len(values):,} {name} for {self.count:,} texts.")
        return as_text(pd.Series(values, dtype=object))


class _Lookup:
    """Maps hashes to the first benchmark text that has them."""

    def __init__(self, hashes: Hashes, items: Ints) -> None:
        self.hashes, first = np.unique(hashes, return_index=True)
        self.items = items[first]

    def find(self, hashes: Hashes, owners: Ints) -> tuple[Ints, Ints]:
        """The owners of the known hashes, and the item of each."""
        at = np.searchsorted(self.hashes, hashes)
        known = at < len(self.hashes)
        known[known] = self.hashes[at[known]] == hashes[known]
        return owners[known], self.items[at[known]]


class _Runs:
    """Runs of benchmark words. A sieve on the sum of their first `width` hashes spares most lookups."""

    def __init__(self, words: text.Hashed, items: Ints, width: int) -> None:
        lengths = np.minimum(words.sizes[items], RUN)
        counts = words.sizes[items] - lengths + 1
        starts = text.ranges(words.offsets[items], counts)
        self.lookup = _Lookup(text.spans(words, starts, np.repeat(lengths, counts)), np.repeat(items, counts))
        self.width, self.bits = width, min((64 * len(starts)).bit_length(), 27)
        # Each slot has one bit for every length of run that starts with these words.
        self.sieve = np.zeros(2**self.bits, np.uint8)
        flags = (1 << (np.repeat(lengths, counts) - 1)).astype(np.uint8)
        np.bitwise_or.at(self.sieve, self._slots(text.running(words))[starts], flags)

    def _slots(self, running: Hashes) -> Ints:
        slots = running[self.width :] - running[: -self.width]
        slots >>= np.uint64(64 - self.bits)
        return slots.view(np.int64)

    def find(self, words: text.Hashed, running: Hashes) -> Ints:
        """Three rows, one column per run found: its text, its benchmark item and its length."""
        flags = self.sieve.take(self._slots(running))
        starts = np.flatnonzero(flags != 0)
        which, bit = np.nonzero(np.unpackbits(flags[starts, None], axis=1, bitorder="little"))
        starts, lengths = starts[which], bit + 1
        owners = np.searchsorted(words.offsets, starts, side="right") - 1
        inside = np.flatnonzero(starts + lengths <= words.offsets[owners + 1])
        found, items = self.lookup.find(text.spans(words, starts[inside], lengths[inside]), inside)
        return np.stack([owners[found], items, lengths[found]])


class _Index:
    """A benchmark's 8-grams, and its shorter texts whole."""

    def __init__(self, texts: list[str]) -> None:
        words = text.words(texts)
        worded = np.flatnonzero(words.sizes)
        self.whole = _Lookup(text.spans(words, words.offsets[worded], words.sizes[worded]), worded)
        widths = np.minimum(words.sizes, SHORTEST_QUOTATION)
        self.runs = [_Runs(words, np.flatnonzero(widths == w), w) for w in np.unique(widths[worded]).tolist()]

    def search(self, texts: list[str]) -> tuple[Ints, Ints]:
        """For the exact check and the 8-gram check, two rows: positions in `texts`, and their items."""
        words = text.words(texts)
        running = text.running(words)
        found = np.hstack([np.zeros((3, 0), np.int64), *(runs.find(words, running) for runs in self.runs)])
        pairs, lengths = found[:2], found[2]
        shared, quoted = lengths == RUN, (lengths < RUN) & (lengths >= SHORTEST_QUOTATION)

        suspects = np.unique(pairs[0, lengths < SHORTEST_QUOTATION]).tolist()
        pieces = [(at, piece) for at in suspects for piece in _sentences(texts[at])]
        owners = np.array([at for at, _ in pieces], np.int64)
        sentences = self.whole.find(wordings([piece for _, piece in pieces]), owners)

        touched = np.unique(pairs[0])
        equal = self.whole.find(text.spans(words, words.offsets[touched], words.sizes[touched]), touched)
        return np.hstack([pairs[:, quoted], np.stack(sentences), np.stack(equal)]), pairs[:, shared]


def _sentences(whole: str) -> list[str]:
    """The sentences and lines of a text with several, also joined, since the stop in `Dr. No` ends none."""
    pieces = _SENTENCE_END.split(whole)
    if len(pieces) == 1 or (len(pieces) == 2 and not pieces[1]):
        return []
    pieces = [piece for piece in pieces if _LETTER.search(piece)]
    ends = range(len(pieces) + 1)
    return [" ".join(pieces[end - n : end]) for n in range(1, SHORTEST_QUOTATION) for end in ends[n:]]


def _same_article(own: pd.Series, held: pd.Series) -> Ints:
    """For each of `own`, the first position in `held` that names the same article, or -1."""
    codes, names = pd.factorize(pd.concat([held, own]))
    # Wikis write `Alter_Markt` for `Alter Markt`. Punctuation stays: `C` and `C++` are two articles.
    plain = [" ".join(name.casefold().replace("_", " ").split()) or None for name in text.compose(names)]
    codes = np.append(pd.factorize(np.array(plain, object))[0], -1)[codes]
    first = np.full(len(names) + 1, -1)
    known, positions = np.unique(codes[: len(held)], return_index=True)
    first[known[known >= 0]] = positions[known >= 0]
    return first[codes[len(held) :]]
