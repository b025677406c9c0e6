"""A study's sources together, each with its own rights and credit."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import pandas as pd

from shitlib.collect import scraping
from shitlib.collect.source import Source, day, today
from shitlib.collect.visit import refusal, require_contact
from shitlib.corpus.table import complete
from shitlib.errors import ShitlibError

ANSWERS = ["may_fetch", "may_train", "may_input"]


def survey(sources: Sequence[Source], contact: str | None = None, offline: bool = False) -> pd.DataFrame:
    """Each source's verdict and what follows from it. `offline`, a source without a contact is not asked."""
    lines = []
    for source in sources:
        if offline and not source.is_reachable_by(contact):
            lines.append([source.name, False, False, False, "not asked, so not trained on", ""])
            continue
        require_contact(source, contact)
        verdict = scraping.ask(source, contact)
        decision = "refused" if refusal(source, verdict) else "used" if verdict.may_train else "research only"
        if any(found.signal == "robots.txt" for found in verdict.against("fetch")):
            decision = "out of reach"
        answers = (getattr(verdict, name) for name in ANSWERS)
        lines.append([source.name, *answers, decision, "; ".join(verdict.reasons)])
    return pd.DataFrame(lines, columns=["source", *ANSWERS, "decision", "evidence"]).set_index("source")


def credits(sources: Sequence[Source], since: date | None = None, until: date | None = None) -> list[str]:
    """Each source's credit and terms, with the years that a crawl between the two days covers."""
    lines = []
    for source in sources:
        windows = source.listings(since, until, today())
        days = (
            [window.first for window in windows] if source.windows else [since, since and (until or today())]
        )
        lines.append(source.attribution(each.year for each in days if each))
    return lines


def scrape_all(
    sources: Sequence[Source],
    folder: str | Path,
    contact: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    from_folder: str | Path | None = None,
    *,
    offline: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All rows, and a line for each source. A feed that fails keeps its earlier rows and stops nothing.

    An archive that fails would leave the corpus short, so it is an error once all have had their turn.
    `offline`, the rows are those of the replies already stored in `folder`.
    """
    tables, lines, errors = [], [], []
    any_archive = any(source.selectors for source in sources)

    def stored(source: Source) -> pd.DataFrame:
        return scraping.within(scraping.stored(source, folder), day(since), day(until, end=True))

    for source in {source.label + source.home: source for source in sources}.values():
        table, problem = complete(pd.DataFrame({"headline": []})), ""
        saved = from_folder if source.selectors or not any_archive else None
        try:
            table = (
                stored(source) if offline else scraping.scrape(source, folder, contact, since, until, saved)
            )
        except ShitlibError as error:
            problem = str(error)
            errors.append((source, error))
            if not source.selectors:
                with suppress(ShitlibError):
                    table = stored(source)
        tables.append(table)
        credit = source.attribution(map(int, table["published"].dt.year.dropna().unique()))
        lines.append([source.name, len(table), int(table["may_train"].sum()), problem, credit])
    filled = [table for table in tables if len(table)]
    for source, failure in errors:
        if source.selectors or not filled:
            raise failure
        warnings.warn(str(failure), stacklevel=2)
    everything = pd.concat(filled, ignore_index=True) if filled else pd.DataFrame({"headline": []})
    account = pd.DataFrame(lines, columns=["source", "rows", "may_train", "problem", "credit"])
    return complete(everything), account.set_index("source")
