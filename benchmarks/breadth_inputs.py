"""The inputs of breadth.py, at any size. They are built in other processes, so they raise no row's peak."""

import bz2
import functools
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from html import escape
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from measure import real_data

SIZES = ["small", "usual", "tenfold"]
WORK = "SHITLIB_BREADTH"
SERVERS = ExitStack()  # of the row that is being measured
KEY = b"the benchmark's key"
# A fork need not import pandas again.
FORK = multiprocessing.get_context("fork")


class Scale(NamedTuple):
    unit: str
    small: int
    usual: int

    def count(self, size: str) -> int:
        return {"small": self.small, "usual": self.usual, "tenfold": 10 * self.usual}[size]


# About as many as the real police corpus has.
ROWS = Scale("rows", 1_000, 66_000)
SCRAPED = Scale("rows", 200, 5_000)
SPECTRA, DUMP, PAIRS = Scale("spectra", 60, 430), Scale("MB of XML", 1, 10), Scale("pairs", 200, 10_000)
ONCE = Scale("", 1, 1)
BRIEFLY = {"tokens": 30_000, "trees": 30, "threads": 1}


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, FORK) as pool:
        return pool.submit(function, *arguments).result()


def work(name: str) -> Path:
    return Path(os.environ[WORK], name)


def scratch() -> Path:
    return Path(tempfile.mkdtemp(prefix="scratch-", dir=work("")))


def lib(name: str) -> Any:
    """`corpus.clean`, imported only now: a row must not carry the modules of the others."""
    return resolve_name(f"shitlib.{name}")


def _build(name: str, count: int, path: Path) -> None:
    partial = path.with_name(f"partial-{path.name}")
    globals()[name].__wrapped__(count, partial)
    partial.rename(path)


def kept(ending: str = "") -> Callable[[Callable[[int, Path], object]], Callable[[int], Path]]:
    """Turns `write(count, path)` into a function from the count to the path, which writes it once."""

    def decorate(write: Callable[[int, Path], object]) -> Callable[[int], Path]:
        @functools.wraps(write)
        def path_of(count: int) -> Path:
            if not (path := work(f"{write.__name__}-{count}{ending}")).exists():
                apart(_build, write.__name__, count, path)
            return path

        return path_of

    return decorate


def _spliced(texts: pd.Series, random: np.random.Generator) -> list[str]:
    """Each text's first half of words, and the second half of another's."""
    words = [text.split(" ") for text in texts]
    others = (words[at] for at in random.permutation(len(words)))
    return [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in zip(words, others, strict=True)]


@kept(".parquet")
def releases(count: int, path: Path) -> None:
    """Real police releases. Rows beyond their number are spliced from two, since copies would be cheap."""
    real, random = lib("corpus.read")(real_data() / "headlines/police.parquet"), np.random.default_rng(0)
    more = real.sample(max(count - len(real), 0), replace=True, random_state=0, ignore_index=True)
    for field in ("headline", "teaser"):
        more.loc[more[field].notna(), field] = _spliced(more[field].dropna(), random)
    more["url"] = "https://polizei.example/" + more.index.astype("str")
    table = pd.concat([real.sample(min(count, len(real)), random_state=0), more])
    table = table.sort_values("published", kind="stable", ignore_index=True)
    table.assign(id=table.index.astype("str")).to_parquet(path)


def _flat(count: int) -> pd.DataFrame:
    table = pd.read_parquet(releases(count))
    return table.assign(published=table["published"].dt.tz_localize(None)).drop(columns=["id", "may_train"])


@kept(".csv")
def csv_file(count: int, path: Path) -> None:
    _flat(count).to_csv(path, index=False)


@kept(".jsonl")
def json_lines(count: int, path: Path) -> None:
    _flat(count).to_json(path, orient="records", lines=True, date_format="iso", force_ascii=False)


@kept(".xlsx")
def workbook(count: int, path: Path) -> None:
    _flat(count).replace(r"[\x00-\x1f]", " ", regex=True).to_excel(path, index=False)


@kept(".txt")
def plain_lines(count: int, path: Path) -> None:
    path.write_text("\n".join(" ".join(line.split()) for line in headlines(count)), "utf-8")


@kept(".xml")
def feed(count: int, path: Path) -> None:
    table = _flat(count).dropna(subset="published").fillna("").replace(r"[\x00-\x1f]", " ", regex=True)
    items = "".join(
        f"<item><title>{escape(row.headline)}</title><description>{escape(row.teaser)}</description>"
        f"<link>{escape(row.url)}</link><pubDate>{row.published:%a, %d %b %Y %T} +0100</pubDate></item>"
        for row in table.itertuples()
    )
    path.write_text(f'<rss version="2.0"><channel><title>Polizei</title>{items}</channel></rss>', "utf-8")


@kept(".parquet")
def cleaned(count: int, path: Path) -> None:
    lib("corpus.clean")(pd.read_parquet(releases(count))).rows.to_parquet(path)


@kept(".parquet")
def grouped(count: int, path: Path) -> None:
    lib("duplicates.group")(pd.read_parquet(cleaned(count))).to_parquet(path)


@kept(".parquet")
def assigned(count: int, path: Path) -> None:
    lib("split.assign")(pd.read_parquet(grouped(count))).to_parquet(path)


@kept(".parquet")
def sightings(count: int, path: Path) -> None:
    """Real polls of front pages: all sightings of some addresses. Further copies belong to other outlets."""
    real = lib("corpus.read")(real_data() / "headlines/snapshots_frontpages.parquet")
    real = real.iloc[np.argsort(pd.util.hash_pandas_object(real["url"], index=False), kind="stable")]
    copies = (real.assign(source=real["source"] + "+" * copy) for copy in range(-(-count // len(real))))
    table = pd.concat(copies)[:count].sort_values("fetched_at", kind="stable", ignore_index=True)
    table.assign(id=table.index.astype("str")).to_parquet(path)


@kept()
def shelf(count: int, path: Path) -> None:
    import parsing

    parsing.fill(parsing.Shelf(path / parsing.SOURCE.label), count)


@kept()
def trained(count: int, path: Path) -> None:
    lib("model.train")(pd.read_parquet(assigned(count)), path, steps=300, threads=1)


def tablets(count: int, instrument: int = 1) -> pd.DataFrame:
    """Real spectra. Beyond their number they are scanned again, with a little noise."""
    real = pd.read_csv(real_data() / f"spectra/tablet_{instrument}.csv.gz").drop(columns="split")
    table = real.iloc[np.arange(count) % len(real)].reset_index(drop=True)
    noise = np.random.default_rng(0).normal(0, 1e-3, table.iloc[:, 2:].shape)
    return pd.concat([table.iloc[:, :2], (table.iloc[:, 2:] + noise).round(5)], axis="columns")


@kept(".csv")
def spectra_file(count: int, path: Path) -> None:
    tablets(count).to_csv(path, index=False)


@kept()
def spectrum_model(count: int, path: Path) -> None:
    read = lib("spectra.read")(spectra_file(count))
    lib("spectra.train")(read.wavelengths, read.intensities, read.numbers("assay_mg"), folder=path, steps=10)


@kept(".xml.bz2")
def dump(megabytes: int, path: Path) -> None:
    """The first articles of a real wiki's history, over and over beyond the usual size."""
    with bz2.open(real_data() / "corrections/history/de-raumzeitlabor-a.xml.bz2") as file:
        head, *pages = file.read(4 * DUMP.usual * 10**6).split(b"<page>")[:-1]
    pages = [b"<page>" + page for page in pages if b"<ns>0</ns>" in page[:500] and len(page) < 300_000]
    ends = np.cumsum([len(page) for page in pages])
    once = b"".join(pages[: np.searchsorted(ends, min(megabytes, DUMP.usual) * 10**6)])
    stream = bz2.compress(once) * round(megabytes * 10**6 / len(once))
    path.write_bytes(bz2.compress(head) + stream + bz2.compress(b"</mediawiki>"))


@kept(".parquet")
def learner_pairs(count: int, path: Path) -> None:
    """Beyond their number the pairs recur, numbered so that no text does."""
    real = lib("corrections.read_pairs")(real_data() / "corrections/falko-merlin/fm-train-rebuilt.src")
    table = real.iloc[np.arange(count) % len(real)].reset_index(drop=True)
    marks = pd.Series([f" {row // len(real)}" * (row >= len(real)) for row in range(count)], dtype="str")
    table.assign(before=table["before"] + marks, after=table["after"] + marks).to_parquet(path)


@kept(".parquet")
def clean_sentences(count: int, path: Path) -> None:
    lib("corrections.read_sentences")(real_data() / "corrections/clean/dewiki-sentences.tsv.xz")[
        :count
    ].to_parquet(path)


@kept()
def corrector(count: int, path: Path) -> None:
    material = map(pd.read_parquet, [learner_pairs(count), clean_sentences(2 * count)])
    lib("corrector.train")(*material, path, **BRIEFLY)


def headlines(count: int) -> list[str]:
    return pd.read_parquet(releases(count), columns=["headline"])["headline"].dropna().tolist()


def _serve(releases: int, rules: int, pipe: Connection) -> None:
    from shitlib.sample import archive

    robots = "User-agent: *\n" + "".join(f"Disallow: /intern/{rule}/*.pdf$\n" for rule in range(rules))
    with archive.Archive(lib("sample.releases")(releases), policy=archive.Policy(robots=robots)) as served:
        pipe.send(served.source(name="stand-in").model_dump(mode="json", exclude_defaults=True))
        pipe.recv()


@contextmanager
def site(releases: int, rules: int = 1) -> Iterator[Path]:
    """The source file of an archive on loopback. Another process serves it, so its time is not counted."""
    import tomlkit

    ours, theirs = FORK.Pipe()
    server = FORK.Process(target=_serve, args=(releases, rules, theirs), daemon=True)
    server.start()
    theirs.close()
    path = scratch() / "stand-in.toml"
    path.write_text(tomlkit.dumps({**ours.recv(), "format": 1}), "utf-8")
    try:
        yield path
    finally:
        server.kill()
