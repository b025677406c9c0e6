"""A study: one folder with a user's settings, the steps' results, and the records that decide reruns."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from shitlib.study.layout import Study

if TYPE_CHECKING:
    from shitlib.study.step import Step

__all__ = ["Study", "begin"]


def begin(name: str, study_folder: str | Path | None = None, **parameters: Any) -> "Step":
    """Start the step of notebook `name`. A parameter that is None is taken from study.toml."""
    # Imported late, so that commands which only look for a study start at once.
    from shitlib.study.step import open_step

    return open_step(name, study_folder, parameters)
