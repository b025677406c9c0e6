"""Correction pairs from one history dump."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from shitlib.corpus.table import Funnel, Outcome
from shitlib.corrections import dumps, judging
from shitlib.corrections.history import Change, History
from shitlib.errors import ShitlibError, naming

COLUMNS = ("title", "before", "after")
DETAILS = ("kind", "revision", "source", "licence")


class BrokenDump(ShitlibError):
    """A dump could not be read to its end. `pairs` has what was mined up to there."""

    pairs: pd.DataFrame


def mine(dump: str | Path, *, details: bool = False, progress: bool = True) -> pd.DataFrame:
    """`title`, `before` and `after` of each correction in a MediaWiki history dump.

    `details` adds the `kind` of correction, the id of the `revision` that made it, `source` and `licence`.
    """
    path, kept = Path(dump).expanduser(), []
    columns = [*COLUMNS, *DETAILS] if details else list(COLUMNS)
    try:
        with bar([path], progress) as shown:
            for change in changes(path, Counter(), shown.update):
                if change.verdict in judging.KINDS:
                    kept.append(change)
    except ShitlibError as error:
        broken = BrokenDump(*error.args)
        broken.pairs = frame(kept)[columns]
        raise broken from error
    return frame(kept)[columns]


def sift(*dump: str | Path) -> Outcome:
    """Every sentence that changed a little, kept or rejected with its reason, all in memory."""
    found = frame(change for path in dump for change in changes(Path(path).expanduser(), Counter()))
    funnel = Funnel(found)
    for reason in judging.REASONS:
        funnel.drop(reason, funnel.rows["kind"] == reason)
    outcome = funnel.outcome()
    return Outcome(outcome.rows, outcome.rejected.drop(columns="kind"), outcome.funnel)


def changes(
    path: Path, tally: Counter[str], advance: Callable[[int], object] | None = None
) -> Iterator[Change]:
    """Each changed sentence with its verdict. `tally` counts the revisions."""
    history = None
    with naming(path):
        try:
            for revision in dumps.revisions(path, advance):
                # A long history may come as several elements with the same title.
                if history is None or revision.page != history.page:
                    yield from history.close() if history else ()
                    history = History(revision.page, tally)
                yield from history.add(revision)
        except ShitlibError:
            yield from history.close() if history else ()
            raise
        yield from history.close() if history else ()
        if tally["without text"] and not tally["first of a page"]:
            raise ShitlibError("Its revisions have no text; take a pages-meta-history dump, not a stub.")


def frame(found: Iterable[Change]) -> pd.DataFrame:
    rows = [
        (c.page.title, c.before, c.after, c.verdict, c.revision, c.page.site.name, c.page.site.licence)
        for c in found
    ]
    table = pd.DataFrame(rows, columns=[*COLUMNS, *DETAILS])
    return table.astype(dict.fromkeys(table.columns, "str") | {"revision": "int64"})


def bar(paths: Iterable[Path], shown: bool) -> tqdm:
    total = sum(path.stat().st_size for path in paths if path.is_file())
    return tqdm(
        total=total, desc="Mining", unit="B", unit_scale=True, delay=3, leave=False, disable=not shown
    )
