"""Collect a source: ask, fetch what is new, and read all that is stored."""

import warnings
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from shitlib import rights, store, web
from shitlib.collect import feeds, rows, saved, shelf
from shitlib.collect import source as sources
from shitlib.collect.archive import Crawl
from shitlib.collect.pages import LayoutError
from shitlib.collect.shelf import Shelf, Stored
from shitlib.collect.source import Source
from shitlib.collect.visit import Refused, Visit, client_for
from shitlib.errors import ShitlibError
from shitlib.rights import Gate, Verdict, replies

# An archive is worth waiting half a minute for. A feed is polled again soon, and others are waiting.
TRIES = {"archive": 6, "feed": 3}
BATCH = 100


def load(source: str | Path | Source, research: bool = False) -> Source:
    """The source that a built-in name, a source file or a feed's address stands for."""
    found = sources.load(source)
    return found.model_copy(update={"research": True}) if research else found


def ask(source: str | Path | Source, contact: str | None = None) -> Verdict:
    """The rights check for a source's first address."""
    source = load(source)
    return rights.check(source.home, contact, delay=source.delay)


def scrape(
    source: str | Path | Source,
    folder: str | Path,
    contact: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    from_folder: str | Path | None = None,
    *,
    research: bool = False,
) -> pd.DataFrame:
    """All rows of `source` that this and earlier runs have stored under `folder`, within the two days.

    With `from_folder`, the rows of the pages saved there; no page is fetched.
    """
    source = load(source, research)
    bounds = sources.day(since), sources.day(until, end=True)
    if bounds[0] and bounds[1] and bounds[0] > bounds[1]:
        raise ShitlibError(f"The period is empty: since ({bounds[0]}) lies after until ({bounds[1]}).")
    if any(bounds) and source.selectors and not (source.selectors.published or source.windows):
        raise ShitlibError(f"{source.name} has no published selector, so since and until cannot bound it.")
    if from_folder is None:
        table = _fetch(source, Shelf(Path(folder).expanduser() / source.label), contact, *bounds)
    elif (Path(from_folder).expanduser() / source.label).is_dir():
        table = stored(source, from_folder)
    else:
        table = _from_saved(source, Path(from_folder).expanduser(), contact)
    table = within(table, *bounds)
    if table.empty and source.selectors:
        period = " in that period" if any(bounds) else ""
        raise LayoutError(f"{source.name} has no rows{period}; if it should, look at it with --preview.")
    for name in ("teaser", "category"):
        if getattr(source.selectors, name, None) and len(table) >= 20 and table[name].isna().all():
            warnings.warn(f"The {name} selector of {source.name} finds nothing in any row.", stacklevel=2)
    return table


def within(table: pd.DataFrame, since: date | None, until: date | None) -> pd.DataFrame:
    """Both days count, and rows without a date stay."""
    days = table["published"].dt.tz_localize(None).dt.normalize()
    outside = (days < pd.Timestamp(since or "1700")) | (days > pd.Timestamp(until or "2200"))
    return table[~outside].reset_index(drop=True)


def _fetch(
    source: Source, kept: Shelf, contact: str | None, since: date | None, until: date | None
) -> pd.DataFrame:
    with (
        client_for(source, contact, TRIES["archive" if source.selectors else "feed"]) as client,
        kept.opened(),
    ):
        visit = Visit(source, Gate(client, partial(kept.set_aside, "rights")))
        try:
            visit.heed(visit.gate.ask(source.home).evidence)
            if source.selectors:
                Crawl(visit, kept, since, until).run()
            else:
                feeds.poll(visit, kept)
            table = _parse_kept(source, kept)
            withheld = visit.withheld(list(table["url"].dropna().unique()))
            _record(kept, visit.verdict, [web.path(link) for link in withheld])
        except BaseException:
            # A site that now reserves its rights does so for the rows we hold. One that is down does not.
            if visit.verdict.reserved or visit.verdict.against("input"):
                _record(kept, visit.verdict, [])
            raise
        if table.empty:
            kept.remember("progress", {})
    return _under_verdict(table, kept)


def _record(kept: Shelf, verdict: Verdict, withheld: list[str]) -> None:
    answers = {"may_train": verdict.may_train, "may_input": not verdict.against("input")}
    kept.remember("verdict", {**answers, "reasons": verdict.reasons, "withheld": withheld})


def _under_verdict(table: pd.DataFrame, kept: Shelf) -> pd.DataFrame:
    verdict = kept.recall("verdict")
    allowed = table["may_train"] & verdict.get("may_train", True)
    if withheld := verdict.get("withheld"):
        allowed &= ~table["url"].map(web.path, na_action="ignore").isin(withheld)
    return table.assign(may_train=allowed)


def stored(source: str | Path | Source, folder: str | Path) -> pd.DataFrame:
    """What `scrape` has stored under `folder`, parsed again without the network."""
    source = load(source)
    kept = Shelf(Path(folder).expanduser() / source.label)
    verdict = kept.recall("verdict")
    if not verdict.get("may_input", True) or not (verdict.get("may_train", True) or source.research):
        raise Refused(f"{source.name} was refused when it was last asked: {verdict['reasons'][0]}")
    return _under_verdict(_parse_kept(source, kept), kept)


def _parse_kept(source: Source, kept: Shelf) -> pd.DataFrame:
    """A feed that cron polls gathers thousands of replies, so its older ones are parsed only once."""
    paths = kept.paths()
    if source.selectors or len(paths) < BATCH:
        return _parse(source, paths, shelf.read)
    tables = []
    for start in range(0, len(paths), BATCH):
        batch = paths[start : start + BATCH]
        cached = kept.folder / "parsed" / f"{version('shitlib')}-{start}-{batch[-1].name[:7]}.parquet"
        tables.append(
            pd.read_parquet(cached) if cached.exists() else _parse(source, batch, shelf.read, start)
        )
        if len(batch) == BATCH and not cached.exists():
            store.write_bytes(cached, tables[-1].to_parquet())
    table = pd.concat(tables, ignore_index=True)
    return table.assign(may_train=bool(table["may_train"].all()))


def _parse(source: Source, paths: list[Path], read: Callable[[Path], Stored], start: int = 0) -> pd.DataFrame:
    """One reserved page makes the whole source a reserving one."""
    may_train, current = True, None

    def each() -> Iterator[Stored]:
        nonlocal may_train, current
        for current in tqdm(
            paths, desc=f"Reading {source.name}", unit="page", delay=5, disable=not source.delay
        ):
            found = read(current)
            may_train &= found.may_train
            yield found

    try:
        table = rows.of_archive(source, each()) if source.selectors else rows.of_feed(source, each(), start)
    except LayoutError as error:
        raise LayoutError(f"{error} The page is {current}.") from None
    return table.assign(may_train=may_train)


def _from_saved(source: Source, folder: Path, contact: str | None) -> pd.DataFrame:
    """Saved pages carry only some of a site's signals, so the site itself must agree to training."""
    paths = saved.paths(source, folder)
    with web.Client(contact, source.delay, tries=1) as client:
        visit = Visit(source, Gate(client))
        asked = source.is_reachable_by(contact) and not visit.gate.bars(source.home)
        if asked:
            visit.heed(ask(source, contact).evidence)

        def read(path: Path) -> Stored:
            page = saved.read(source, path)
            visit.heed(visit.gate.read(page.reply) if asked else replies.read(page.reply)[0])
            return page

        table = _parse(source, paths, read)
        links = list(table["url"].dropna().unique()) if asked else []
        if not source.selectors:
            visit.ask_publisher(links)
        withheld = visit.withheld(links) if asked else []
    if not asked:
        why = "its robots.txt is closed or out of reach" if contact else "give a contact to have it asked"
        warnings.warn(
            f"{source.name} was not asked about its rights ({why}), so may_train is false.", stacklevel=3
        )
    return table.assign(may_train=asked and visit.verdict.may_train and ~table["url"].isin(withheld))
