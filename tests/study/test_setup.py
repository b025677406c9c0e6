"""The dependency files, the ./run script and the notebook tests."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from shitlib.study import layout, notebooks, refresh

ROOT = Path(__file__).parents[2]
PYPI_NAMES = {
    "pytorch-cpu": "torch",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "playwright-python": "playwright",
}


def required():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (line for lines in project["optional-dependencies"].values() for line in lines)
    wanted = map(Requirement, [*project["dependencies"], *extras])
    return {canonicalize_name(r.name): r.specifier for r in wanted if r.name != "shitlib"}


def test_the_dependency_files_agree():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    pairs = (re.split("=+", line) for line in conda + pip["pip"])
    pinned = {canonicalize_name(PYPI_NAMES.get(name, name)): version for name, version in pairs}
    wanted = required()
    assert set(pinned) - {"python", "pip", "editables"} == set(wanted)
    assert not [name for name, bounds in wanted.items() if not bounds or pinned[name] not in bounds]


def test_all_that_the_library_imports_is_declared():
    imported = set()
    for path in layout.PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    providers, declared = packages_distributions(), set(required())
    outside = imported - sys.stdlib_module_names - {"shitlib"}
    assert not {m for m in outside if declared.isdisjoint(map(canonicalize_name, providers.get(m, [m])))}


INSTALLER = """#!/usr/bin/env bash
while [[ $1 != --prefix ]]; do shift; done
echo build >>"$LOG"
mkdir -p "$2/bin" "$2/conda-meta"
printf '#!/bin/sh\\necho install >>"$LOG"\\n' >"$2/bin/python"
chmod +x "$2/bin/python"
[[ -z $INTERRUPT ]]
"""


@pytest.mark.parametrize("installer", ["micromamba", "conda"])
def test_run_builds_when_it_must(tmp_path, installer):
    project, log = tmp_path / "my project", tmp_path / "log"
    project.mkdir()
    for name in ("run", "environment.yml", "pyproject.toml"):
        shutil.copy(ROOT / name, project)
    (tmp_path / installer).write_text(INSTALLER)
    (tmp_path / installer).chmod(0o755)

    def run(**variables):
        log.write_text("")
        variables = os.environ | variables | {"SHITLIB_INSTALLER": str(tmp_path / installer), "LOG": str(log)}
        done = subprocess.run([project / "run", "printf", "%s.", "a  b"], env=variables, capture_output=True)
        return done.stdout.decode(), log.read_text().split()

    assert run(INTERRUPT="yes") == ("", ["build"])
    assert run() == ("a  b.", ["build", "install"])
    assert run() == ("a  b.", [])
    (project / "pyproject.toml").write_text("changed")
    assert run() == ("a  b.", ["install"])
    (project / "environment.yml").write_text("changed")
    assert run() == ("a  b.", ["build", "install"])


def test_a_changed_result_fails_the_notebook_tests(tmp_path):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    sources = [
        "import sys; from shitlib.study.session import say; rows = 41; print('a bar', file=sys.stderr)",
        "rows",
        "say(f'{rows} rows are left.')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    path = tmp_path / "result.ipynb"
    notebooks.save(path, notebook)
    refresh.refresh(path)
    path.write_text(path.read_text().replace("rows = 41", "rows = 42"))
    command = [sys.executable, "-m", "pytest", "-q", path]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in report, report


@pytest.mark.parametrize("path", layout.templates(), ids=lambda path: path.stem)
def test_committed_notebooks_hold_outputs_of_the_sample(path):
    """nbval compares nothing in a cell that was never run."""
    cells = [cell for cell in notebooks.load(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "parameters" in cells[0].metadata.tags
    assert "This run uses the invented sample" in path.read_text()
