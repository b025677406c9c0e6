"""The rows of a table that a model may learn from, as tokens."""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from shitlib.corpus.table import complete
from shitlib.errors import ShitlibError
from shitlib.model.examples import NO_STYLE, Row
from shitlib.model.shitifier import tidy
from shitlib.model.tokeniser import END, HEADLINE, TEASER, Tokeniser

MIN_HEADLINES = 50
MAX_HELD_OUT = 1200
MIN_CATEGORY_ROWS = 5
MAX_CATEGORIES = 200
# Far more than any context holds.
MAX_CHARACTERS = 10_000


class Item(NamedTuple):
    headline: str
    teaser: str
    category: str


@dataclass(frozen=True)
class Material:
    """The network and the counts learn from `train`, the gate from `held_out`."""

    train: list[Item]
    held_out: list[Item]
    texts: list[str]  # of every row that may be trained on, whatever its split: the guard's business

    @classmethod
    def of(cls, table: pd.DataFrame | Sequence[str]) -> "Material":
        frame = complete(
            table if isinstance(table, pd.DataFrame) else pd.DataFrame({"headline": list(table)})
        )
        barred = int((~frame["may_train"]).sum())
        frame = frame[frame["may_train"]]
        columns = [tidy(frame[name].str.slice(0, MAX_CHARACTERS)) for name in Item._fields]
        splits = frame["split"].tolist() if "split" in frame else ["train"] * len(frame)
        parts: dict[str, list[Item]] = defaultdict(list)
        # A row that is repeated whole teaches nothing new.
        for item, split in dict.fromkeys(zip(map(Item, *columns), splits, strict=True)):
            if item.headline:
                parts[split].append(item)
        train, held_out = parts["train"], parts["validation"]
        headlines = sorted({item.headline for item in train}, key=_shuffled)
        if len(headlines) < MIN_HEADLINES:
            rights = f" ({barred:,} more rows have may_train false)" if barred else ""
            raise ShitlibError(
                f"The corpus is too small to train on: it has {len(headlines)} distinct training "
                f"headlines{rights}, and at least {MIN_HEADLINES} are needed."
            )
        if not held_out:
            chosen = set(headlines[: min(len(headlines) // 10, MAX_HELD_OUT)])
            held_out = [item for item in train if item.headline in chosen]
            train = [item for item in train if item.headline not in chosen]
        # One row per headline, so that a stock title cannot take the gate over.
        distinct = sorted(
            {item.headline: item for item in held_out}.values(), key=lambda i: _shuffled(i.headline)
        )
        return cls(
            train, distinct[:MAX_HELD_OUT], [line for column in columns[:2] for line in column if line]
        )

    @property
    def categories(self) -> list[str]:
        """Those with enough rows to learn, each in its commonest spelling."""
        spellings = Counter(item.category for item in self.train if item.category)
        names = {name.casefold(): name for name, _ in reversed(spellings.most_common())}
        sizes = Counter(names[item.category.casefold()] for item in self.train if item.category)
        return sorted(name for name, size in sizes.most_common(MAX_CATEGORIES) if size >= MIN_CATEGORY_ROWS)

    @property
    def digest(self) -> str:
        return hashlib.sha256("\n".join(map("\t".join, self.train)).encode()).hexdigest()


def _shuffled(headline: str) -> tuple[int, str]:
    return zlib.crc32(headline.encode()), headline


def encode(items: Sequence[Item], tokeniser: Tokeniser, categories: Sequence[str]) -> list[Row]:
    marks = {name.casefold(): tokeniser.size + number for number, name in enumerate(categories)}
    tokens = tokeniser.encode([line for item in items for line in item[:2]])
    labels = (marks.get(item.category.casefold(), NO_STYLE) for item in items)
    return list(map(Row, tokens[::2], tokens[1::2], labels))


def by_style(rows: Sequence[Row], context: int) -> dict[int, list[tuple[int, ...]]]:
    """What is counted: each distinct text once, among its kind and in its category."""
    styles: dict[int, dict[tuple[int, ...], None]] = defaultdict(dict)
    for row in rows:
        headline = (HEADLINE, *row.headline, END)
        styles[HEADLINE][headline] = None
        if row.category:
            styles[row.category][headline] = None
        if row.teaser:
            styles[TEASER][(TEASER, *row.teaser, END)[:context]] = None
    return {style: list(sequences) for style, sequences in styles.items()}
