"""A study's own copies of the notebooks, and executing one with papermill."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.study import layout, records
from shitlib.study.kernel import OwnKernel
from shitlib.study.layout import Study

# How long a kernel may take to start or to deliver output. A busy machine is no reason to give up.
PATIENCE_SECONDS = 300


def load(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise ShitlibError(f"{path} is not a readable notebook; delete it to get a fresh copy.") from error
    return notebook


def save(path: Path, notebook: NotebookNode) -> None:
    store.write_bytes(path, f"{nbformat.writes(notebook)}\n".encode())


def fingerprint(notebook: NotebookNode, kinds: tuple[str, ...] = ("code",)) -> str:
    sources = [cell.source.strip() for cell in notebook.cells if cell.cell_type in kinds]
    return records.digest_of([source for source in sources if source])


def _everything(notebook: NotebookNode) -> str:
    return fingerprint(notebook, ("code", "markdown", "raw"))


def is_edited(copy: NotebookNode) -> bool:
    return bool(copy.metadata.get("shitlib", {}).get("copied_from") != _everything(copy))


def copy_into(study: Study) -> list[str]:
    """Bring the study's copies up to date, except those that the user has edited.

    Returns the edited ones whose original has changed since they were copied.
    """
    behind = []
    for template in layout.templates():
        original, path = load(template), study.notebooks / template.name
        if path.exists():
            copy = load(path)
            if copy.metadata.get("shitlib", {}).get("copied_from") == _everything(original):
                continue
            if is_edited(copy):
                behind.append(template.stem)
                continue
        # The committed outputs describe the sample, not this study.
        for cell in original.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        original.metadata["shitlib"] = {"copied_from": _everything(original)}
        save(path, original)
    return behind


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Variables for the kernels that start meanwhile."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


def execute(study: Study, step: str, notebook: NotebookNode, progress: TextIO | None = None) -> None:
    """Run `notebook` in `study`, whose lock the caller holds. Its standard error goes to `progress`."""
    executed = study.notebooks / "executed" / f"{step}.ipynb"
    record_before = _stamp(study.record(step))
    variables = {records.NOTEBOOK_VARIABLE: fingerprint(notebook), "SHITLIB_STUDY": str(study.folder)}
    failure = None
    with environment(**variables), store.atomic(executed) as scratch:
        try:
            papermill.execute_notebook(
                notebook,
                # papermill would fill braces in.
                str(scratch).replace("{", "{{").replace("}", "}}"),
                {"study_folder": str(study.folder)},
                kernel_name="python3",
                language="python",
                kernel_manager_class=OwnKernel,
                cwd=study.notebooks,
                start_timeout=PATIENCE_SECONDS,
                iopub_timeout=PATIENCE_SECONDS,
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=progress or sys.stderr,
            )
        except papermill.PapermillExecutionError as error:
            failure = error
        except DeadKernelError:
            raise ShitlibError(f"The kernel died in {step}.ipynb, perhaps for lack of memory.") from None
        except RuntimeError as error:
            raise ShitlibError(f"No kernel could be started for {step}.ipynb: {error}.") from None
    if failure:
        if store.tells_of_no_room(failure.evalue):
            raise store.NoRoom(study.folder)
        kind = "" if failure.ename == "ShitlibError" else f"{failure.ename}: "
        cause = " ".join(failure.evalue.split())
        raise ShitlibError(f"{executed} failed in cell [{failure.exec_count}]: {kind}{cause}")
    # papermill counts sys.exit(0) as success.
    if _stamp(study.record(step)) == record_before:
        raise ShitlibError(f"{executed} ended before it reached step.finish().")
