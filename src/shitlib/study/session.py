"""What a step can learn about the notebook it runs in, and how it shows things there."""

import os
import re
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from shitlib.study import layout


def _variables() -> dict[str, Any]:
    shell = get_ipython()
    return shell.user_ns if shell else {}


def stray_parameters() -> dict[str, Any]:
    """What papermill was given that the notebook does not declare. papermill itself only warns."""
    variables = _variables()
    declared: set[str] = set()
    for cell in variables.get("In", []):
        names = set(re.findall(r"(\w+) = ", re.sub(r'"(?:\\.|[^"\\])*"', "", cell)))
        if cell.startswith("# Parameters\n"):
            stray = sorted(names - declared)
            return {name: variables[name] for name in stray if not name.startswith("PAPERMILL_")}
        declared |= names
    return {}


def in_tracked_notebook() -> bool:
    """Whether an editor has one of the project's own notebooks open, and would save outputs into it."""
    variables = _variables()
    opened = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    # Some servers give the name alone, but all start the kernel in the notebook's folder.
    places = {Path(opened).resolve().parent, Path.cwd().resolve()} if opened else set()
    return layout.TEMPLATES in places


def show(thing: object, **options: Any) -> None:
    if get_ipython():
        display(thing, **options)


def say(markdown: str) -> None:
    show({"text/markdown": markdown, "text/plain": markdown}, raw=True)
