"""Deleting what is private in a study, and nothing else."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from shitlib import store
from shitlib.study import settings
from shitlib.study.layout import PRIVATE, Study

MARK = """This study was purged: its rows, stored pages, notebooks and key are gone.
The model, figures and report remain, and `shitlib run` will not overwrite them.
To run here again and replace them, delete this file.
"""


@dataclass(frozen=True)
class Plan:
    study: Study
    delete: list[Path]
    spare: list[Path]
    """The user's own files among the private ones."""


def leftovers(study: Study) -> list[Path]:
    """Jupyter's checkpoints and half-written files, which can lie anywhere in the study."""
    found = []
    for folder, folders, files in os.walk(study.folder):
        # A study inside this one answers for itself.
        folders[:] = [name for name in folders if not Path(folder, name, "study.toml").exists()]
        checkpoints = Path(folder).name == ".ipynb_checkpoints"
        found += [Path(folder, name) for name in files if checkpoints or name.startswith(store.PARTIAL)]
    return found


def plan(study: Study) -> Plan:
    inputs = settings.users_files(study)
    files = sorted({*study.private_files(), *leftovers(study)})
    spare = {file for file in files if not inputs.isdisjoint([file, *file.parents])}
    return Plan(study, [file for file in files if file not in spare], sorted(spare))


def carry_out(plan: Plan) -> None:
    # The mark comes first: a half-purged study must not be run either.
    store.write_bytes(plan.study.purge_mark, MARK.encode())
    for path in plan.delete:
        path.unlink(missing_ok=True)
    for top in (plan.study.folder / name for name in (*PRIVATE, ".ipynb_checkpoints")):
        for folder, _, _ in [] if top.is_symlink() else os.walk(top, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
