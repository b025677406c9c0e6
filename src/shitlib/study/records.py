"""A step's record: all that went into it and came out. It alone decides whether the step runs again."""

import hashlib
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.study import settings
from shitlib.study.layout import PACKAGE, TEMPLATES, Study

FORMAT = 1
# The runner puts the fingerprint of the notebook it executes in this variable.
NOTEBOOK_VARIABLE = "SHITLIB_NOTEBOOK"
# While a study is redone in a scratch folder, this one names the study itself.
ORIGINAL_VARIABLE = "SHITLIB_ORIGINAL"


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def files_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return sorted(path for path in found if "__pycache__" not in path.parts)


def fingerprint(path: Path) -> str | None:
    """The hash of a file or of a folder's files. Absence counts too: a file may appear later."""
    if path.is_dir():
        return digest_of([(file.relative_to(path).as_posix(), store.digest(file)) for file in files_in(path)])
    return store.digest(path) if path.is_file() else None


def loaded_code() -> dict[str, str | None]:
    """The shitlib modules in this process, and the data files that their packages hold."""
    loaded = [module for name, module in list(sys.modules.items()) if name.split(".")[0] == "shitlib"]
    files = {Path(file).resolve() for module in loaded if (file := getattr(module, "__file__", None))}
    for folder in {file.parent for file in files}:
        for entry in folder.iterdir():
            is_code = entry.suffix == ".py" or entry.name == "__pycache__" or any(entry.glob("*.py"))
            if not (is_code or entry == TEMPLATES or entry.name.startswith(".")):
                files.add(entry)
    return {Study(PACKAGE).label(file): fingerprint(file) for file in sorted(files)}


def library_versions() -> dict[str, str]:
    names = ("shitlib", "numpy", "pandas", "pyarrow", "numba", "matplotlib", "torch", "tokenizers")
    return {name: str(sys.modules[name].__version__) for name in names if name in sys.modules}


def read(study: Study, step: str) -> dict[str, Any] | None:
    try:
        return store.read_record(study.record(step), FORMAT)
    except (FileNotFoundError, ShitlibError):
        return None


def results(study: Study) -> dict[str, dict[str, Any]]:
    """What each finished step made public: `sample`, `notes`, `funnel`, `figures`, `tables`, `finding`."""
    files = sorted((study.folder / "results").glob("[0-9][0-9]_*.json"))
    return {file.stem: store.read_record(file, FORMAT) for file in files}


def credits(notes: Callable[[str], Mapping[str, Any]]) -> list[str]:
    """Each source's credit and terms. The scrape's lines come first: they have the years that it found."""
    noted = (notes(step).get("credits", []) for step in ("02_scrape", "01_rights"))
    return list(dict.fromkeys(credit for lines in noted for credit in lines))


def first_changed(base: Path, hashes: Mapping[str, str | None]) -> str | None:
    return next((name for name, known in hashes.items() if fingerprint(base / name) != known), None)


def why_stale(study: Study, step: str, notebook: str) -> str | None:
    """Why `step` must run, given its notebook's fingerprint, or None while its record holds."""
    record, now = read(study, step), settings.load(study)
    if record is None:
        return "first run"
    if record["sample"] != now.is_sample:
        return "the inputs changed"
    if record["notebook"] != notebook:
        return "the notebook changed" if record["notebook"] else "it was last run by hand"
    for name, old in record["settings"].items():
        new = settings.plain(study, getattr(now, name, None))
        # A value typed into the notebook overrules study.toml, and is part of the fingerprint.
        if new != old and name not in record["parameters"]:
            return f"{name} changed" + ("" if isinstance(new, list) else f" from {old} to {new}")
    if name := first_changed(study.folder, record["read"]):
        return f"{name} changed"
    if name := first_changed(PACKAGE, record["code"]):
        return f"the code changed (shitlib/{name})"
    if name := first_changed(study.folder, record["wrote"]):
        return f"its output {name} was changed or removed"
    return None
