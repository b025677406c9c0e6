"""Many dumps into one folder, side by side. A part that is done is not mined again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from shitlib import machine, store
from shitlib.corrections import exporting, judging, layout, mining, vocabulary, workers
from shitlib.corrections.history import Change
from shitlib.corrections.reading import read_pairs, stream_pairs
from shitlib.corrections.screening import decontaminate
from shitlib.errors import ShitlibError

FORMAT = 1
_CODE = (
    "dumps",
    "wikitext",
    "sentences",
    "comparing",
    "vocabulary",
    "spelling",
    "judging",
    "history",
    "mining",
)
Paths = str | Path | Iterable[str | Path]
Record = dict[str, Any]


def mine_parts(
    parts: Paths,
    folder: str | Path,
    *,
    hold_back: Paths = (),
    jobs: int | None = 1,
    scheduler: str | None = None,
    licence: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Mine each dump into a Parquet file of `folder`, and report on each in a row.

    The parts in `hold_back` go to `development/` and stay there in later runs; the others go to `training/`.
    `jobs=None` takes all cores. The workers of a Dask `scheduler` must see the same paths. A part that breaks
    off keeps its pairs, does not stop the others, and has its message in the column `error`.
    The last columns count the changes dropped for each of `REASONS`.
    """
    folder = Path(folder).expanduser().resolve()
    if jobs is not None and jobs < 1:
        raise ShitlibError(f"The number of jobs must be at least 1, not {jobs}.")
    if folder.is_file():
        raise ShitlibError(f"{folder} is a file; name a folder to mine into.")
    named, chosen = _named(_paths(parts), _paths(hold_back))
    with store.lock(folder / layout.RECORDS / ".lock", f"Another command is mining into {folder}."):
        targets = {name: _place(folder, name, name in chosen) for name in named}
        inputs = {name: _inputs(path, licence) for name, path in named.items()}
        done = {
            name: record for name in named if (record := _finished(folder, name, inputs[name], targets[name]))
        }
        resumed = set(done)
        tasks = {name: (path, targets[name], licence) for name, path in named.items() if name not in done}
        try:
            for name, record in _run(tasks, jobs or machine.cores(), scheduler, progress):
                if record["pairs"] and not targets[name].exists():
                    raise ShitlibError(f"The workers do not share the folder {folder} with this machine.")
                done[name] = {"inputs": inputs[name], **record}
                store.write_record(layout.record(folder, name), done[name], FORMAT)
        finally:
            for kind in (layout.TRAINING, layout.DEVELOPMENT, layout.RECORDS):
                for leftover in (folder / kind).glob(f"{store.PARTIAL}*"):
                    leftover.unlink(missing_ok=True)
    rows = [
        {
            "part": name,
            "held_back": targets[name].parent.name == layout.DEVELOPMENT,
            "revisions": sum(done[name]["revisions"].values()),
            "changes": done[name]["pairs"] + sum(done[name]["dropped"].values()),
            "pairs": done[name]["pairs"],
            "resumed": name in resumed,
            "error": done[name]["error"],
            "file": targets[name],
            **{reason: done[name]["dropped"].get(reason, 0) for reason in judging.REASONS},
        }
        for name in named
    ]
    return pd.DataFrame(rows).astype({"error": "str"})


def stream_training(folder: str | Path) -> Iterator[pd.DataFrame]:
    """The training pairs of a mined folder, less whatever gives its held-back parts away."""
    folder = Path(folder).expanduser()
    development = folder / layout.DEVELOPMENT
    held = {"development": read_pairs(development)} if _has_pairs(development) else {}
    for frame in stream_pairs(folder) if _has_pairs(folder) else ():
        yield decontaminate({"training": frame}, held).sources["training"]


def _has_pairs(folder: Path) -> bool:
    return any(pq.read_metadata(file).num_rows for file in layout.files(folder))


def _paths(given: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([given] if isinstance(given, str | Path) else given)]


def _named(parts: list[Path], held: list[Path]) -> tuple[dict[str, Path], set[str]]:
    """All parts by their file's name, and the names held back. For a listed part, its name will do."""
    listed = {path.name for path in parts}
    named: dict[str, Path] = {}
    for path in [*parts, *(path for path in held if path.exists() or str(path) not in listed)]:
        if not path.is_file():
            cause = "it is a folder; name the dumps in it" if path.is_dir() else "there is no such file"
            raise ShitlibError(f"Cannot read {path}: {cause}.")
        if not named.setdefault(path.name, path.absolute()).samefile(path):
            raise ShitlibError(f"Two different parts are named {path.name}; rename one.")
    if not named:
        raise ShitlibError("There is no dump to mine.")
    return named, {path.name for path in held}


def _place(folder: Path, name: str, chosen: bool) -> Path:
    """Once held back, always: forgetting the option must not turn a benchmark into training data."""
    training, development = (layout.pairs(folder, name, held) for held in (False, True))
    if chosen and training.exists():
        development.parent.mkdir(exist_ok=True)
        training.replace(development)
    return development if chosen or development.exists() else training


def _inputs(path: Path, licence: str | None) -> Record:
    """Hashing terabytes would take hours, so size and time stand for the content."""
    code = vocabulary.stamp(*(Path(__file__).with_name(f"{module}.py") for module in _CODE))
    return {
        "bytes": path.stat().st_size,
        "modified": path.stat().st_mtime_ns,
        "licence": licence,
        "code": code,
    }


def _finished(folder: Path, name: str, inputs: Record, target: Path) -> Record | None:
    try:
        record = store.read_record(layout.record(folder, name), FORMAT)
        fresh = (
            record["inputs"] == inputs and not record["error"] and record["sha256"] == store.digest(target)
        )
    except (OSError, KeyError, ShitlibError):
        return None
    return record if fresh else None


def _run(
    tasks: dict[str, tuple[Path, Path, str | None]], jobs: int, scheduler: str | None, progress: bool
) -> Iterator[tuple[str, Record]]:
    with mining.bar((task[0] for task in tasks.values()), progress) as bar:
        if not tasks or (scheduler is None and min(jobs, len(tasks)) == 1):
            for name, task in tasks.items():
                yield name, mine_part(*task, bar.update)
            return
        with workers.cluster(scheduler) if scheduler else workers.processes(min(jobs, len(tasks))) as pool:
            # The largest first, so that no worker is left alone with one at the end.
            sizes = {name: task[0].stat().st_size for name, task in tasks.items()}
            order = sorted(tasks, key=sizes.__getitem__, reverse=True)
            futures = {pool.submit(mine_part, *tasks[name]): name for name in order}
            for future in as_completed(futures):
                name = futures[future]
                try:
                    record = future.result()
                except Exception as error:
                    record = _record(f"Mining {name} failed ({type(error).__name__}); run the command again.")
                bar.update(sizes[name])
                yield name, record


def _record(error: str | None = None) -> Record:
    return {"pairs": 0, "dropped": Counter(), "revisions": Counter(), "sha256": None, "error": error}


def mine_part(
    dump: Path, target: Path, licence: str | None, advance: Callable[[int], object] | None = None
) -> Record:
    """What one worker does. Doing it twice does no harm."""
    record = _record()

    def kept() -> Iterator[Change]:
        try:
            for change in mining.changes(dump, record["revisions"], advance):
                if change.verdict in judging.KINDS:
                    yield change
                else:
                    record["dropped"][change.verdict] += 1
        except ShitlibError as error:
            record["error"] = str(error)

    def frames(found: Iterator[Change]) -> Iterator[pd.DataFrame]:
        while True:
            frame = mining.frame(islice(found, exporting.ROWS))
            yield frame.assign(licence=licence) if licence else frame
            if len(frame) < exporting.ROWS:
                return

    found = kept()
    first = list(islice(found, 1))
    # A file that gave nothing but an error leaves no file, and spares the one from an earlier run.
    if first or not record["error"]:
        record["pairs"] = exporting.export(frames(chain(first, found)), target, progress=False)
        record["sha256"] = store.digest(target)
    return record
