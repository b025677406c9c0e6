"""`python -m shitlib.study.refresh`: executes the project's notebooks in place, on the sample."""

import sys
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode

from shitlib.study import layout, notebooks

# Notebook outputs are made and compared without downloads, so they are the same on every machine.
OFFLINE = {"HF_HUB_OFFLINE": "1"}


def lasting(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Without standard error: whether a progress bar appears depends on the machine's speed."""
    return [output for output in outputs if output.get("name") != "stderr"]


def refresh(path: Path) -> None:
    notebook = notebooks.load(path)
    NotebookClient(
        notebook,
        kernel_manager_class=notebooks.OwnKernel,
        coalesce_streams=True,
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": str(path.parent)}},
    ).execute()
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = lasting(cell.outputs)
    notebooks.save(path, notebook)


def main(last: int = 99) -> None:
    with tempfile.TemporaryDirectory() as folder, notebooks.environment(SHITLIB_STUDY=folder, **OFFLINE):
        for path in layout.templates(last):
            print(path.name, flush=True)
            refresh(path)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
