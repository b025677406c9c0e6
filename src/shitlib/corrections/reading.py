"""Correction pairs and clean sentences from the files in which corpora come."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, zip_longest
from pathlib import Path

import pandas as pd

from shitlib.corpus.table import BATCH
from shitlib.corrections import dumps, layout, m2, sentences, tables, unpacking, wikitext
from shitlib.errors import ShitlibError, naming

_TITLE = ("title", "titel", "article", "artikel", "page", "url")
_BEFORE = (
    "before vorher src original incorrect wrong falsch fehlerhaft erroneous noisy input text sentence satz"
)
_AFTER = "after nachher trg tgt target corrected correction korrektur korrigiert correct right richtig output"
# `source` is the erroneous text only where nothing else is; in an export it names the corpus.
_PAIRS = {"before": (*_BEFORE.split(), "source"), "after": _AFTER.split(), "title": _TITLE}
_PROVENANCE = {"source": ("source", "quelle"), "licence": ("licence", "license", "lizenz")}
_SENTENCES = ("sentence", "satz", "sentences", "sätze")
_DOCUMENTS = ("text", "content", "document", "inhalt")
_TWINS = {".src": (".trg", ".tgt"), ".source": (".target",), ".orig": (".cor", ".corr"), ".input": (".gold",)}


def read_pairs(
    path: str | Path,
    target: str | Path | None = None,
    *,
    before: str | None = None,
    after: str | None = None,
    annotator: int | None = None,
) -> pd.DataFrame:
    """`before`, `after` and `title` (missing where unknown), and `source` and `licence` if the file has them.

    `path` is M2, a table, or the erroneous side of parallel text, whose other side is `target` or the file
    beside it (`a.src`, `a.trg`). A folder that was mined into gives its training pairs, and any other folder
    those of its Parquet files. `before` and `after` name a table's columns, `annotator` whose M2 edits count.
    """
    return _whole(stream_pairs(path, target, before=before, after=after, annotator=annotator))


def stream_pairs(
    path: str | Path,
    target: str | Path | None = None,
    *,
    before: str | None = None,
    after: str | None = None,
    annotator: int | None = None,
) -> Iterator[pd.DataFrame]:
    """`read_pairs` in batches. Parquet, JSON Lines and parallel text take constant memory."""
    path = Path(path).expanduser()
    chosen = {column: (name,) for column, name in {"before": before, "after": after}.items() if name}
    bare = {2: ("before", "after"), 3: ("title", "before", "after")}
    wanted = tables.Layout(_PAIRS | chosen | _PROVENANCE, (("before",), ("after",)), bare)
    parts: Iterable[pd.DataFrame]
    with naming(path):
        if path.is_dir():
            parts = (part for file in layout.files(path) for part in tables.batches(file, wanted))
        elif both := sides(path, target):
            parts = _frames(_parallel(*both), ["before", "after"])
        elif unpacking.kind(path) == ".m2":
            annotated = m2.parse(unpacking.text(path))
            if annotator is not None and not (annotated := [s for s in annotated if annotator in s.edits]):
                raise ShitlibError(f"It has no annotator {annotator}.")
            parts = _frames(((s.text, s.corrected(annotator)) for s in annotated), ["before", "after"])
        else:
            parts = tables.batches(path, wanted)
        yield from _tidy(parts, ["before", "after"], ["title", "before", "after"], "pair")


def read_sentences(path: str | Path, *, column: str | None = None, as_is: bool = False) -> pd.DataFrame:
    """`title` (missing where unknown) and `sentence`, from a wiki dump, plain text or a table.

    Articles, plain text and a column `text` (or the one named by `column`) are cut into sentences, of which
    the clean ones are kept. `as_is` takes each line or cell for a sentence, as in a column `sentence`.
    """
    return _whole(stream_sentences(path, column=column, as_is=as_is))


def stream_sentences(
    path: str | Path, *, column: str | None = None, as_is: bool = False
) -> Iterator[pd.DataFrame]:
    """`read_sentences` in batches. Dumps, plain text, Parquet and JSON Lines take constant memory."""
    path = Path(path).expanduser()
    with naming(path):
        yield from _tidy(_sentences(path, column, as_is), ["sentence"], ["title", "sentence"], "sentence")


def _sentences(path: Path, column: str | None, as_is: bool) -> Iterator[pd.DataFrame]:
    if path.is_dir():
        for file in layout.files(path):
            yield from _sentences(file, column, as_is)
    elif dumps.is_dump(path):
        yield from _cut(_articles(path))
    elif tables.is_table(path):
        names = {"text": (column,)} if column else {"sentence": _SENTENCES, "text": _DOCUMENTS}
        wanted = tables.Layout({**names, "title": _TITLE}, (tuple(names),), {2: ("title", "sentence")})
        for part in tables.batches(path, wanted):
            if "sentence" in part:
                yield part.drop(columns="text", errors="ignore")
            elif as_is:
                yield part.rename(columns={"text": "sentence"})
            else:
                documents = part.reindex(columns=["title", "text"]).dropna(subset="text")
                yield from _cut(documents.itertuples(index=False, name=None))
    elif as_is:
        yield from _frames(((line,) for line in unpacking.lines(path)), ["sentence"])
    else:
        yield from _cut((None, passage) for passage in _passages(unpacking.lines(path)))


def _articles(path: Path) -> Iterator[tuple[str, str]]:
    """The prose of each article's latest revision."""
    readable = (revision for revision in dumps.revisions(path) if revision.text is not None)
    for page, revisions in groupby(readable, key=lambda revision: revision.page):
        latest = max(revisions, key=lambda revision: (revision.timestamp, revision.id))
        yield page.title, "\n\n".join(wikitext.paragraphs(latest.text or ""))


def _passages(lines: Iterable[str]) -> Iterator[str]:
    """Lines, joined up to the next that no sentence can run past."""
    held: list[str] = []
    for line in lines:
        held.append(line)
        if not line.strip() or sentences.is_closed(line.rstrip()) or len(held) > BATCH:
            yield "\n".join(held)
            held.clear()
    yield "\n".join(held)


def _cut(documents: Iterable[tuple[str | None, str]]) -> Iterator[pd.DataFrame]:
    rows = ((title, sentence) for title, document in documents for sentence in sentences.clean(document))
    return _frames(rows, ["title", "sentence"])


def sides(path: Path, target: str | Path | None = None) -> tuple[Path, Path] | None:
    """The two files of parallel text, given either; None for any other file."""
    if target is not None:
        return path, Path(target).expanduser()
    kind = unpacking.kind(path)

    def beside(ending: str) -> Path:
        at = path.name.lower().rindex(kind)
        return path.with_name(path.name[:at] + ending + path.name[at + len(kind) :])

    for first, seconds in _TWINS.items():
        if kind == first:
            return path, next((beside(e) for e in seconds if beside(e).exists()), beside(seconds[0]))
        if kind in seconds:
            return beside(first), path
    return None


def _parallel(source: Path, target: Path) -> Iterator[tuple[str, str]]:
    if source.exists() != target.exists():
        raise ShitlibError(f"Its other side, {target if source.exists() else source}, is missing.")
    for number, (old, new) in enumerate(zip_longest(unpacking.lines(source), unpacking.lines(target)), 1):
        if old is not None and new is not None:
            yield old, new
        elif (old or new or "").strip():
            shorter = source if old is None else target
            raise ShitlibError(f"The two sides differ in length: {shorter.name} ends before line {number}.")


def _frames(rows: Iterable[tuple[str | None, ...]], columns: list[str]) -> Iterator[pd.DataFrame]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield pd.DataFrame(batch, columns=columns, dtype="str")


def _tidy(
    parts: Iterable[pd.DataFrame], needed: list[str], first: list[str], unit: str
) -> Iterator[pd.DataFrame]:
    """Trimmed cells, without the rows in which a `needed` one is empty."""
    count = 0
    for part in parts:
        part = part.reindex(columns=[*first, *part.columns.drop(first, errors="ignore")]).astype("str")
        part = part.apply(lambda cells: cells.str.strip())
        part = part.mask(part == "").dropna(subset=needed)
        if len(part):
            yield part.set_axis(range(count, count + len(part)))
            count += len(part)
    if not count:
        raise ShitlibError(f"There is no {unit} in it.")


def _whole(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)
