"""Try a source on two pages and say what needs mending. Nothing is stored."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd

from shitlib import web
from shitlib.collect import feeds, rows
from shitlib.collect.pager import Pager
from shitlib.collect.pages import FIELDS, Page
from shitlib.collect.scraping import load
from shitlib.collect.shelf import Stored
from shitlib.collect.source import Paging, Source, today
from shitlib.collect.visit import Refused, Visit, client_for
from shitlib.errors import ShitlibError
from shitlib.rights import Gate

SHOWN = 5
WINDOWS_TRIED = 3


@dataclass
class Preview:
    source: Source
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: list[tuple[str, bool, str]] = field(default_factory=list)  # subject, passed, what was found

    @property
    def ok(self) -> bool:
        return all(passed for _, passed, _ in self.checks)

    def __str__(self) -> str:
        lines = [f"{self.source.name}: {self.source.url}"]
        for row in self.rows.head(SHOWN).to_dict("records"):
            cells = (
                (name, " ".join(str(row[name]).split()))
                for name in FIELDS
                if name != "id" and pd.notna(row.get(name))
            )
            lines += ["", *(f"  {name:<10}{_printable(text)[:100]}" for name, text in cells)]
        checks = (
            f"{'ok' if passed else 'MEND':<6}{subject:<10}{found}" for subject, passed, found in self.checks
        )
        return "\n".join([*lines, "", *checks, self.source.attribution()])


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def preview(source: str | Path | Source, contact: str | None = None, *, research: bool = False) -> Preview:
    source = load(source, research)
    result = Preview(source)
    with client_for(source, contact, tries=2) as client:
        visit = Visit(source, Gate(client))
        try:
            (_archive if source.selectors else _feed)(visit, result)
        except ShitlibError as error:
            subject = "rights" if isinstance(error, Refused) else "paging" if len(result.rows) else "page"
            result.checks.append((subject, False, str(error)))
        else:
            use = (
                "no reservation found" if visit.verdict.may_train else "reserved: for research, not training"
            )
            result.checks.append(("rights", True, use))
    return result


def _feed(visit: Visit, result: Preview) -> None:
    reply = visit.fetch(visit.source.home)
    visit.ask_publisher(feeds.links(reply))
    result.rows = rows.of_feed(visit.source, [Stored(reply, web.clock.time())])
    result.checks.append(("rows", len(result.rows) > 0, f"{len(result.rows)} items in the feed"))
    for name in ("headline", "url", "published", "teaser"):
        filled = int(result.rows[name].notna().sum())
        result.checks.append((name, bool(filled) or name != "headline", f"in {filled} items"))


def _archive(visit: Visit, result: Preview) -> None:
    # A finished window is tried first: the current one may have a page or less, and hide a fault in paging.
    listings = visit.source.listings(None, None, today())
    pager = Pager(visit)
    for listing in [*listings[-2::-1], *listings[-1:]][:WINDOWS_TRIED]:
        walk = pager.pages(listing)
        if first := next(walk, None):
            break
    else:
        raise ShitlibError(f"{visit.source.name} has no rows in its latest listings.")
    result.rows = rows.of_archive(visit.source, [Stored(first.reply)])
    result.checks.append(("rows", True, f"{len(first)} on {first.url}"))
    result.checks += [_field(first, name) for name in first.columns]
    if listing.first and len(first.published):
        result.checks.append(("window", True, f"the dates fit {listing.first} to {listing.last}"))
    if visit.source.paging == Paging() and (onward := pager.onward(first, listing)):
        raise ShitlibError(f"The source has no [paging], but the list goes on at {onward}.")
    for second in islice(walk, 1):
        new = len(set(second.keys) - set(first.keys))
        result.checks.append(("paging", new > 0, f"{new} of the {len(second)} rows on {second.url} are new"))
        return
    result.checks.append(("paging", True, "this listing has one page, and no link to a further one"))


def _field(page: Page, name: str) -> tuple[str, bool, str]:
    filled = [cell for cell in page.columns[name] if cell]
    if not filled:
        return name, False, f"{getattr(page.selectors, name)!r} is empty in every row"
    found = f"filled in {len(filled)} of {len(page)} rows"
    if name == "published":
        span = f"{page.published.min():%Y-%m-%d} to {page.published.max():%Y-%m-%d}"
        return name, len(page.published) == len(filled), f"{found}, read in {len(page.published)}: {span}"
    if name in ("headline", "url") and len(filled) > 2 and len(set(filled)) == 1:
        return name, False, "the same in every row"
    return name, True, found
