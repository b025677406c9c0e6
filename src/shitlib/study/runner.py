"""Runs a study's notebooks in order, and skips those whose record still holds."""

import io
import sys
import time
from collections.abc import Mapping
from typing import Any, TextIO, cast

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.study import layout, notebooks, purge, records, settings
from shitlib.study.layout import LAST_OF_CHAIN, SCRAPE, Study, number
from shitlib.study.settings import Settings

LOG_INTERVAL_SECONDS = 15
# With this, a bar inside another returns to the outer one's line.
CURSOR_UP = "\x1b[A"


class Progress(io.TextIOBase):
    """Passes on what a notebook writes to standard error. A log file gets a bar's state now and then."""

    def __init__(self) -> None:
        self._due = 0.0

    def write(self, text: str) -> int:
        if sys.stderr.isatty():
            sys.stderr.write(text)
        else:
            *lines, bar = (line.rpartition("\r") for line in text.replace(CURSOR_UP, "").split("\n"))
            shown = [line[2] for line in lines]
            if not bar[1] or time.monotonic() >= self._due:
                shown.append(bar[2])
                self._due = time.monotonic() + LOG_INTERVAL_SECONDS if bar[1] else self._due
            sys.stderr.writelines(f"    {line.strip()}\n" for line in shown if line.strip())
        sys.stderr.flush()
        return len(text)


def _check_inputs(study: Study, wanted: Settings) -> None:
    """Fail on a bad input now, while nothing in the study has changed."""
    for path in wanted.files:
        if not path.exists():
            raise ShitlibError(f"There is no file {path}.")
    for source in wanted.source:
        from shitlib import collect

        collect.load(source)
    known = (records.read(study, "03_clean") or {}).get("read", {})
    for path in (*wanted.corpus, *filter(None, [wanted.fine_tune])):
        if not path.is_file() or known.get(study.label(path)) != store.digest(path):
            from shitlib import corpus

            if corpus.read(path).empty:
                raise ShitlibError(f"{path} holds no headlines.")


def prepare(study: Study, changes: Mapping[str, Any]) -> Settings:
    """Check `changes` and the inputs; only then write them to study.toml and copy the notebooks."""
    wanted = settings.load(study, changes)
    study.check_usable(wanted.all_invented)
    _check_inputs(study, wanted)
    with study.lock():
        # What a killed run left half written comes off first: the disk may be full.
        for path in purge.leftovers(study):
            if path.name.startswith(store.PARTIAL):
                path.unlink(missing_ok=True)
        settings.remember(study, changes)
        for step in notebooks.copy_into(study):
            print(f"Keeping your edited {step}.ipynb; delete it to get the newer original.", file=sys.stderr)
        return settings.load(study)


def run(
    study: Study, last: int = LAST_OF_CHAIN, force: bool = False, prepared: Settings | None = None
) -> dict[str, str | None]:
    """Bring a prepared study up to date. Returns why each step ran, or None where it was skipped."""
    steps = [path.stem for path in layout.templates(last)]
    reasons: dict[str, str | None] = {}
    with study.lock():
        now = settings.load(study)
        if prepared and prepared != now:
            raise ShitlibError(f"Another shitlib command is at work in {study.folder}.")
        polls = bool(now.source)
        for position, step in enumerate(steps, 1):
            notebook = notebooks.load(study.notebooks / f"{step}.ipynb")
            reason = records.why_stale(study, step, notebooks.fingerprint(notebook))
            # A step writes its record itself, and only afterwards is the executed notebook saved.
            unfinished = study.record(step).with_suffix(".unfinished")
            if not reason and unfinished.exists():
                reason = "it did not finish last time"
            if not reason and polls and 0 < number(step) <= SCRAPE:
                reason = "the sources may have changed"
            reasons[step] = reason = reason or ("forced" if force else None)
            heading = f"[{position:>2}/{len(steps)}] {step:<16}"
            print(heading, f"running: {reason}" if reason else "skipped: up to date", flush=True)
            if reason:
                started = time.monotonic()
                store.write_bytes(unfinished, b"")
                notebooks.execute(study, step, notebook, cast(TextIO, Progress()))
                unfinished.unlink()
                print(" " * len(heading), f"done in {time.monotonic() - started:.0f} s", flush=True)
    return reasons
