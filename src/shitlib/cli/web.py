"""`shitlib rights` and `scrape`."""

import shlex
from argparse import Namespace
from typing import Any

import pandas as pd

from shitlib import collect
from shitlib.cli import output, studies
from shitlib.errors import ShitlibError
from shitlib.rights import check
from shitlib.study import Study, layout, rows, settings


def rights(arguments: Namespace) -> None:
    print(check(arguments.url, contact=arguments.contact))


def _collect(study: Study, source: str, changes: dict[str, Any]) -> pd.DataFrame | None:
    """The source's rows, or None after saying why not: one broken feed must not stop the rest."""
    now = settings.load(study, changes)
    bounds = now.since, now.until, now.from_folder
    try:
        table = collect.scrape(source, study.raw, now.contact, *bounds, research=now.research)
    except ShitlibError as error:
        output.complain(error)
        return None
    sources = list(dict.fromkeys([*settings.load(study).source, source]))
    settings.remember(study, {**changes, "source": sources})
    print(
        f"{collect.load(source).name}: {len(table):,} rows, {table['may_train'].sum():,} of them for training"
    )
    return table


def scrape(arguments: Namespace) -> bool:
    """Returns whether anything failed."""
    output.check(arguments.output, output.TABLES)
    changes = studies.changes(arguments)
    sources = [collect.load(source) for source in changes["source"]]
    study = settings.choose_study(arguments.study, changes, layout.latest())
    if arguments.preview:
        now = settings.load(study, changes)
        if now.from_folder:
            raise ShitlibError("--preview tries the live source; leave it out to read saved pages.")
        previews = [collect.preview(source, now.contact, research=now.research) for source in sources]
        print(*previews, sep="\n\n")
        return not all(preview.ok for preview in previews)

    study.check_usable(invented=False)
    with study.lock():
        settings.remember(study, {})
        outcomes = [_collect(study, source, changes) for source in changes["source"]]
    if tables := [table for table in outcomes if table is not None]:
        if arguments.output:
            output.save(arguments.output, rows.combine(tables))
        print(f"To go on from these rows: shitlib run --study {shlex.quote(studies.shown(study.folder))}")
    return len(tables) < len(outcomes)
