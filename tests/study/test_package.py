"""The wheel carries all that `shitlib run` needs, and works away from the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

import shitlib
from shitlib.cli import main
from shitlib.study import layout

ROOT = Path(__file__).parents[2]
FIRST_STEP = """
from shitlib.study import layout, runner
assert layout.CHECKOUT is None, layout.PACKAGE
runner.prepare(layout.sample_study(), {})
runner.run(layout.sample_study(), last=0)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        yield archive


def test_the_wheel_carries_every_file_of_the_package_and_every_notebook(wheel):
    files = (path.relative_to(ROOT / "src") for path in (ROOT / "src/shitlib").rglob("*") if path.is_file())
    wanted = {file.as_posix() for file in files if not any(p.startswith((".", "__pyc")) for p in file.parts)}
    wanted |= {f"shitlib/notebooks/{path.name}" for path in layout.templates()}
    assert {
        "shitlib/py.typed",
        "shitlib/corpus/blacklist.txt",
        "shitlib/notebooks/11_generate.ipynb",
    } < wanted
    assert wanted - set(wheel.namelist()) == set()
    assert f"shitlib-{shitlib.__version__}.dist-info/licenses/LICENSE" in wheel.namelist()


def test_the_wheel_runs_a_notebook_outside_the_checkout(wheel, tmp_path):
    wheel.extractall(tmp_path / "site packages")
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site packages")}
    done = subprocess.run(
        [sys.executable, "-c", FIRST_STEP], cwd=tmp_path, env=variables, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert (tmp_path / "data/sample/results/00_start_here.json").exists()


def test_the_citation_and_the_command_name_this_version(capsys):
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert (citation["license"], citation["authors"]) == (project["license"], project["authors"])
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"shitlib {citation['version']}\n"
