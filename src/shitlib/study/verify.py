"""Redoing a study from its records in a scratch folder, to see whether the same bytes come out."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, cast

from shitlib.errors import ShitlibError
from shitlib.study import notebooks, paper, records, refresh, runner, settings
from shitlib.study.layout import PACKAGE, SCRAPE, Study, number

SAME, GIVEN, DIFFERS, MISSING, EXTRA = "same", "given", "DIFFERS", "MISSING", "EXTRA"

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Redone:
    step: str
    verdicts: dict[str, str]
    """Per file. MISSING is one that only the second run made, and EXTRA one that only the study has."""
    remarks: list[str]


def scratch_of(study: Study) -> Study:
    """It holds rows and the key, so it lies where a purge finds it."""
    return Study(study.folder / "interim" / "verify")


def _recorded(study: Study) -> dict[str, Record]:
    """The records of the steps behind the report, and last the report's own."""
    if study.purge_mark.exists():
        raise ShitlibError(f"{study.folder} was purged, and the key and records that a check needs are gone.")
    last = records.read(study, paper.NAME)
    found = {step: records.read(study, step) for step in last["steps"]} if last else {}
    if not last or not found or None in found.values():
        raise ShitlibError(f"{study.folder} holds no finished run to verify; run it without --verify first.")
    return {**cast(dict[str, Record], found), paper.NAME: last}


def _copy(study: Study, scratch: Study, name: str) -> None:
    source, target = study.folder / name, scratch.folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def _set_up(study: Study, scratch: Study, steps: Mapping[str, Record]) -> None:
    """Give `scratch` the recorded settings, and what the steps read but none of them made."""
    made = {name for record in steps.values() for name in record["wrote"]}
    inputs: dict[str, str | None] = {}
    chosen: dict[str, Any] = {}
    for step, record in steps.items():
        read = {name: known for name, known in record["read"].items() if name not in made}
        if name := records.first_changed(study.folder, read):
            raise ShitlibError(
                f"{name} has changed since {step} read it, so that run cannot be redone; "
                "restore it, or run without --verify first."
            )
        inputs |= read
        chosen |= record["settings"]
    if scratch.folder.exists():
        shutil.rmtree(scratch.folder)
    settings.remember(scratch, settings.check(chosen, study.folder))
    scratch.notebooks.mkdir()
    # The settings still lead to the user's own files, wherever those lie.
    named = settings.load(scratch).files
    for name, known in inputs.items():
        if known and not Path(name).is_absolute() and study.folder / name not in named:
            _copy(study, scratch, name)


def _asks_a_site(step: str, record: Record) -> bool:
    """A verdict on rights holds for one moment. Saved pages, unlike stored replies, come without theirs."""
    chosen = record["settings"]
    asks = number(step) == SCRAPE - 1 or (number(step) == SCRAPE and chosen.get("from_folder"))
    return bool(asks and chosen.get("source"))


def _hashes(study: Study, names: set[str]) -> dict[str, str | None]:
    paths = (study.folder / name for name in names)
    files = (file for path in paths for file in (records.files_in(path) if path.is_dir() else [path]))
    return {study.label(file): records.fingerprint(file) for file in files if file.exists()}


def _compare(study: Study, scratch: Study, step: str, record: Record) -> dict[str, str]:
    names = {*record["wrote"], *(records.read(scratch, step) or {}).get("wrote", {})}
    first, second = _hashes(study, names), _hashes(scratch, names)
    verdicts = {name: SAME if known == second.get(name) else DIFFERS for name, known in first.items()}
    verdicts |= dict.fromkeys(first.keys() - second.keys(), EXTRA)
    verdicts |= dict.fromkeys(second.keys() - first.keys(), MISSING)
    return dict(sorted(verdicts.items()))


def _causes(study: Study, scratch: Study, step: str, record: Record) -> Iterator[str]:
    """What is known to have changed since the run."""
    if name := records.first_changed(study.folder, record["wrote"]):
        yield f"{name} was changed or removed after the run"
    if name := records.first_changed(PACKAGE, record.get("code", {})):
        yield f"the code has changed (shitlib/{name})"
    again = records.read(scratch, step) or {}
    if record.get("notebook") and again.get("notebook") != record["notebook"]:
        yield "the notebook has changed"
    for name, version in record.get("versions", {}).items():
        if (now := again["versions"].get(name, version)) != version:
            yield f"{name} was {version} and is {now}"


def _redo(study: Study, scratch: Study, step: str, record: Record) -> None:
    settings.remember(scratch, settings.check(record["settings"], study.folder))
    notebook = notebooks.load(study.notebooks / f"{step}.ipynb")
    with notebooks.environment(**refresh.OFFLINE, **{records.ORIGINAL_VARIABLE: str(study.folder)}):
        notebooks.execute(scratch, step, notebook, cast(TextIO, runner.Progress()))


def verify(study: Study) -> Iterator[Redone]:
    """Redo each step of the last run, off the network. The scratch folder stays only if something differs."""
    recorded, scratch, agreed = _recorded(study), scratch_of(study), True
    steps = {step: record for step, record in recorded.items() if step != paper.NAME}
    with study.lock():
        _set_up(study, scratch, steps)
        for step, record in recorded.items():
            given = step in steps and _asks_a_site(step, record)
            if given and not records.first_changed(study.folder, record["wrote"]):
                for name in (*record["wrote"], study.label(study.record(step))):
                    _copy(study, scratch, name)
                yield Redone(step, dict.fromkeys(record["wrote"], GIVEN), ["it asked a live site"])
                continue
            if given:
                raise ShitlibError(f"What {step} learnt from a live site was changed after the run.")
            if step in steps:
                _redo(study, scratch, step, record)
            else:
                paper.write(scratch, max(map(number, steps)))
            verdicts = _compare(study, scratch, step, record)
            same = set(verdicts.values()) <= {SAME}
            agreed &= same
            yield Redone(step, verdicts, [] if same else list(_causes(study, scratch, step, record)))
        if agreed:
            shutil.rmtree(scratch.folder)
