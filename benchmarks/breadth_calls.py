"""The library's rows in breadth.py. The peers are those of the benchmarks beside this file."""

import re
import subprocess
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import breadth_inputs as inputs
import numpy as np
import pandas as pd
from breadth_inputs import ROWS, SCRAPED, Scale, headlines, lib, scratch
from measure import peak_megabytes, seconds

# A call that takes less is repeated, and its best time counts.
BRIEF_SECONDS = 0.3
Make = Callable[[int], Any]


class Peer(NamedTuple):
    name: str
    cpu: Callable[..., float]  # of the same arguments
    most: int = 10**9  # beyond this count, its time is scaled up in proportion


@dataclass
class Call:
    """`name` is the function's, up to any comma. `make` gives its argument, or a tuple of them."""

    name: str
    make: Make
    scale: Scale = ROWS
    peer: Peer | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def rows(self) -> list[str]:
        return [self.name]

    def _arguments(self, count: int) -> tuple[Any, ...]:
        made = self.make(count)
        return made if isinstance(made, tuple) else (made,)

    def _time(self, size: str, count: int) -> dict[str, Any]:
        arguments, wall = self._arguments(count), time.perf_counter()
        cpu = seconds(lambda: lib(self.name.partition(",")[0])(*arguments, **self.options))
        times = {"cpu": cpu, "wall": time.perf_counter() - wall, "megabytes": peak_megabytes()}
        return {"row": self.name, "size": size, "count": count, "unit": self.scale.unit, **times}

    def measure(self, rows: list[str], sizes: list[str]) -> Iterator[dict[str, Any]]:
        warnings.simplefilter("ignore")
        with inputs.SERVERS:
            yield self._time("first", self.scale.small)
            lines = []
            for size in sizes:
                tries = [self._time(size, self.scale.count(size))]
                if tries[0]["wall"] < BRIEF_SECONDS and size == "small":
                    tries += [self._time(size, self.scale.small) for _ in range(2)]
                lines.append(min(tries, key=lambda line: line["cpu"]))
                yield lines[-1]
            # Peers come last, or they would raise the peak. Their times go into the lines already given out.
            with suppress(ImportError, subprocess.CalledProcessError):
                self._add_peer(lines)

    def _add_peer(self, lines: list[dict[str, Any]]) -> None:
        if peer := self.peer:
            peer.cpu(*self._arguments(self.scale.small))
            known: dict[int, float] = {}
            for line in lines:
                if (count := min(line["count"], peer.most)) not in known:
                    known[count] = peer.cpu(*self._arguments(count))
                line |= {"peer": peer.name, "peer_cpu": known[count] * line["count"] / count}


def table(path_of: Make) -> Make:
    return lambda count: pd.read_parquet(path_of(count))


def timed(function: str | Callable[..., object], **options: object) -> Callable[..., float]:
    def cpu(*arguments: object) -> float:
        call = resolve_name(function) if isinstance(function, str) else function
        return seconds(lambda: call(*arguments, **options))

    return cpu


def texts(rows: pd.DataFrame) -> list[str]:
    return [*rows["headline"].dropna(), *rows["teaser"].dropna()]


def by_ftfy(rows: pd.DataFrame) -> float:
    return timed(list)(map(resolve_name("ftfy.fix_text"), texts(rows)))


def by_spacy(given: pd.DataFrame | list[str], *_: object) -> float:
    return resolve_name("pseudonymising.spacy")(given if isinstance(given, list) else texts(given))[1]


def by_eldc(given: list[str]) -> float:
    return timed(resolve_name("languages.by_eldc")())(given)


def by_set(given: list[str], benchmark: list[str]) -> float:
    return timed(resolve_name("decontaminate.METHODS")["set, words by regex"])(given, benchmark)


def by_parsel(source: Any, folder: Any) -> float:
    return timed("parsing.with_parsel")(sorted(folder.rglob("*.reply.gz")))


def by_padding(given: list[str]) -> float:
    return timed(resolve_name("same_story.padded_peer")())(given)


def by_transformers(shitifier: Any, count: int) -> float:
    return timed(resolve_name("generating.by_transformers")(shitifier, shitifier.generate(200, seed=0)))(
        count
    )


def counting(pieces: Callable[[str], Any]) -> Peer:
    return Peer("Counter", timed(lambda rows: Counter(pieces(" ".join(texts(rows))))), ROWS.usual)


def served(releases: int, rules: int = 1) -> str:
    return str(inputs.SERVERS.enter_context(inputs.site(releases, rules)))


def address(source_file: str) -> str:
    with open(source_file, "rb") as file:
        return tomllib.load(file)["url"].partition("?")[0]


def shitifier() -> Any:
    return lib("model.load")(inputs.trained(20_000))


def unseen(count: int) -> list[str]:
    """Vectors are cached by their texts, so these are new each time."""
    return pd.Series(headlines(ROWS.usual)).sample(count).tolist()


def unit_vectors(count: int) -> np.ndarray:
    vectors = np.random.default_rng(0).standard_normal((count, 384), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def some_titles(count: int) -> pd.DataFrame:
    return lib("duplicates.first_sightings")(seen(ROWS.usual)).sample(count)


def titles(count: int) -> list[str]:
    """Distinct, and each with a trigram: MinHash would pair all that have none."""
    return [title for title in dict.fromkeys(headlines(count)) if len(re.findall(r"\w+", title)) >= 3]


def with_pairs(count: int) -> tuple[list[str], pd.DataFrame]:
    return titles(count), lib("duplicates.pairs")(titles(count))


def last_poll(count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = grouped(count)
    return rows[:-100], rows[-100:].drop(columns="group")


raw, clean, grouped, assigned, seen = map(
    table, [inputs.releases, inputs.cleaned, inputs.grouped, inputs.assigned, inputs.sightings]
)
TEXTS, SIGHTINGS = ROWS._replace(unit="texts"), ROWS._replace(unit="sightings")
FEW, RULES = Scale("rows", 200, 5_000), Scale("rules", 10, 500)
SPACY = Peer("spaCy", by_spacy, 1_000)
# For calls that do a part of another row's work, or that serve to look into a result.
PART = Scale("rows", 1_000, 10_000)
on_headlines = partial(Call, make=headlines, scale=PART._replace(unit="texts"))

CALLS = [
    Call("rights.check", lambda n: address(served(20, n)), RULES, options={"delay": 0}),
    Call("collect.preview", served, SCRAPED),
    Call("collect.scrape", lambda n: (served(n), scratch()), SCRAPED),
    Call(
        "collect.stored",
        lambda n: ("polizei-nrw", inputs.shelf(n)),
        SCRAPED,
        Peer("parsel", by_parsel, 1_000),
    ),
    Call("corpus.read, Parquet", inputs.releases, peer=Peer("pandas", timed(pd.read_parquet))),
    Call(
        "corpus.read, CSV",
        inputs.csv_file,
        peer=Peer("pandas", timed(pd.read_csv, parse_dates=["published"])),
    ),
    Call(
        "corpus.read, JSON Lines",
        inputs.json_lines,
        peer=Peer("pandas", timed(pd.read_json, lines=True), ROWS.usual),
    ),
    Call("corpus.read, XLSX", inputs.workbook, FEW, Peer("pandas", timed(pd.read_excel), FEW.usual)),
    Call("corpus.read, lines", inputs.plain_lines),
    Call(
        "corpus.read, feed",
        inputs.feed,
        Scale("rows", 30, 1_000),
        Peer("feedparser", timed("feedparser.parse"), 1_000),
    ),
    Call("corpus.complete", raw),
    Call("corpus.clean", raw, peer=Peer("ftfy", by_ftfy, 3_000)),
    on_headlines("language.detect", scale=TEXTS, peer=Peer("eldc", by_eldc)),
    Call("language.tag", lambda n: [line.split() for line in headlines(n)], PART),
    Call("language.screen", clean),
    Call("language.learn", lambda n: ({"lb": headlines(n)}, ["de", "en"]), PART),
    Call(
        "duplicates.pairs",
        titles,
        TEXTS,
        Peer("rensa", timed("near_duplicates.by_rensa"), ROWS.usual),
    ),
    Call("duplicates.group", clean),
    Call("duplicates.extend", last_poll),
    Call("duplicates.excerpt", grouped),
    Call("duplicates.reprints", grouped),
    Call("duplicates.verdicts", grouped, PART),
    Call("duplicates.thresholds", grouped, PART),
    Call("duplicates.simhash", with_pairs, PART),
    Call("duplicates.first_sightings", seen, SIGHTINGS),
    on_headlines("duplicates.normalise"),
    on_headlines("duplicates.rule_hits"),
    Call("privacy.pseudonymise", lambda n: (clean(n), inputs.KEY), peer=SPACY),
    on_headlines("privacy.spans", peer=SPACY),
    on_headlines("privacy.real_names", peer=SPACY),
    on_headlines("privacy.localities"),
    Call("stats.inventory", clean, peer=counting(str)),
    Call("stats.word_counts", clean, peer=counting(str.split)),
    Call("stats.lengths", lambda n: (clean(n), "words")),
    *(Call(f"stats.{name}", clean) for name in ("fold", "dashes", "capitals_and_punctuation", "per_month")),
    Call("split.assign", grouped),
    Call("split.leaks", assigned),
    Call("split.at_random", assigned),
    Call(
        "split.decontaminate",
        lambda n: (headlines(n), headlines(ROWS.small)),
        TEXTS,
        Peer("set of 8-grams", by_set),
    ),
    *(Call(f"revisions.{name}", seen, SIGHTINGS) for name in ("find", "versions", "rates")),
    Call("embeddings.embed", unseen, Scale("texts", 20, 200), Peer("transformers", by_padding, 32)),
    Call("embeddings.same_story", some_titles, Scale("rows", 20, 100)),
    Call("embeddings.neighbours", unit_vectors, Scale("vectors", 200, 5_000)),
    Call("model.train, 50 steps", lambda n: (assigned(n), scratch()), options={"steps": 50, "threads": 1}),
    Call("model.fine_tune", lambda n: (shitifier(), headlines(n), scratch()), Scale("titles", 100, 300)),
    Call("model.load", inputs.trained, Scale("rows", 1_000, 20_000)),
    Call("model.Shitifier.bits_per_char", lambda n: (shitifier(), headlines(n)), Scale("texts", 20, 2_000)),
    Call(
        "model.Shitifier.generate",
        lambda n: (shitifier(), n),
        Scale("headlines", 10, 1_000),
        Peer("transformers", by_transformers, 500),
    ),
    Call("model.Shitifier.teasers", lambda n: (shitifier(), headlines(n)), Scale("teasers", 3, 100)),
    Call("sample.releases", lambda n: (n, time.time_ns() % 2**32), Scale("rows", 1_000, 20_000)),
]
