"""Where a study keeps what, and which study is meant when none is named."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from shitlib import store
from shitlib.errors import ShitlibError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside src/.
CHECKOUT = None if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]
TEMPLATES = (CHECKOUT or PACKAGE) / "notebooks"

SCRAPE, PSEUDONYMISE, TRAIN, LAST_OF_CHAIN, LAST_COMPANION = 2, 6, 10, 11, 15
# These lists quote real names and rows.
PRIVATE_LISTS = ("persons.txt", "places.txt", "drop.txt")
PRIVATE = ("raw", "interim", "processed", "notebooks", "pseudonym.key", *PRIVATE_LISTS)


def number(step: str) -> int:
    if not re.fullmatch(r"\d\d_\w+", step):
        raise ShitlibError(f"A step is named like its notebook, such as 03_clean, not {step!r}.")
    return int(step[:2])


def templates(last: int = 99) -> list[Path]:
    """The project's notebooks, in order, up to the one numbered `last`."""
    return sorted(path for path in TEMPLATES.glob("[0-9][0-9]_*.ipynb") if number(path.stem) <= last)


@dataclass(frozen=True)
class Study:
    folder: Path

    @property
    def settings_file(self) -> Path:
        return self.folder / "study.toml"

    @property
    def key_file(self) -> Path:
        return self.folder / "pseudonym.key"

    @property
    def purge_mark(self) -> Path:
        return self.folder / "PURGED.txt"

    @property
    def found_file(self) -> Path:
        """Lists the user's own files inside the study, which a purge must spare."""
        return self.folder / ".found.json"

    @property
    def notebooks(self) -> Path:
        return self.folder / "notebooks"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def figures(self) -> Path:
        return self.folder / "figures"

    @property
    def raw(self) -> Path:
        return self.folder / "raw"

    def private(self, step: str) -> Path:
        pseudonymised = PSEUDONYMISE <= number(step) <= LAST_OF_CHAIN
        return self.folder / ("processed" if pseudonymised else "interim") / step

    def rows(self, step: str) -> Path:
        return self.private(step) / "rows.parquet"

    def record(self, step: str) -> Path:
        return self.folder / "interim" / "records" / f"{step}.json"

    def results(self, step: str) -> Path:
        return self.folder / "results" / f"{step}.json"

    def label(self, path: Path) -> str:
        """Files inside are named from the study's folder, so that a study can move."""
        return (path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix()

    def private_files(self) -> list[Path]:
        """Files and links under the private names. Links are not followed, as they may lead outside."""
        found = []
        for top in (self.folder / name for name in PRIVATE):
            if top.is_symlink() or top.is_file():
                found.append(top)
                continue
            for folder, folders, files in os.walk(top):
                links = [name for name in folders if Path(folder, name).is_symlink()]
                found += [Path(folder, name) for name in files + links]
        return sorted(found)

    def lock(self) -> AbstractContextManager[None]:
        return store.lock(self.folder / ".lock", f"Another shitlib command is at work in {self.folder}.")

    def check_usable(self, invented: bool) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise ShitlibError(f"{self.folder} is a file, and a study needs a folder.")
        if CHECKOUT and (self.folder == CHECKOUT or self.folder.is_relative_to(TEMPLATES)):
            raise ShitlibError(f"{self.folder} holds shitlib's own files; give the study a folder in data/.")
        if self.purge_mark.exists():
            raise ShitlibError(
                f"{self.folder} was purged, and a run would overwrite the results it kept; "
                "name a new folder with --study."
            )
        if not invented and self == sample_study():
            raise ShitlibError(f"{self.folder} is kept for the invented sample; name another study folder.")


def data_folder() -> Path:
    """data/ of the checkout for anyone working inside it, else data/ in the working folder."""
    here = Path.cwd().resolve()
    return (CHECKOUT if CHECKOUT and here.is_relative_to(CHECKOUT) else here) / "data"


def sample_study() -> Study:
    return Study((data_folder() / "sample").resolve())


def named(folder: str | Path | None) -> Study | None:
    """The study in `folder`, else in SHITLIB_STUDY, else the one that holds the working folder."""
    if chosen := folder or os.environ.get("SHITLIB_STUDY"):
        return Study(Path(str(chosen)).expanduser().resolve())
    here = Path.cwd().resolve()
    return next((s for s in map(Study, [here, *here.parents]) if s.settings_file.is_file()), None)


def called_after(origin: str) -> Iterator[Study]:
    """Studies named after a file, a source or a URL's host: data/police, data/police-2, ..."""
    stem = (urlsplit(origin).hostname if "://" in origin else Path(origin).name.split(".")[0]) or ""
    name = re.sub(r"[^\w-]+", "-", stem).strip("-").lower() or "corpus"
    for count in itertools.count(1 if name != "sample" else 2):
        yield Study((data_folder() / (name if count == 1 else f"{name}-{count}")).resolve())


def latest() -> Study:
    """The study that was run last from here, else the sample's."""
    mark = data_folder() / ".latest"
    study = Study((mark.parent / mark.read_text("utf-8")).resolve()) if mark.is_file() else None
    return study if study and study.settings_file.is_file() else sample_study()


def mark_latest(study: Study) -> None:
    data = data_folder()
    store.write_bytes(data / ".latest", Study(data).label(study.folder).encode())
