"""How the suite is spread over the cores, and how nbval runs the notebooks.

They run in order, in one scratch study of the sample, with a short training. Slow tests get a copy of it.
"""

import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell

from shitlib import machine
from shitlib.study import Study, layout, notebooks, records, refresh, settings

TRAINING_STEPS = 20
MAX_WORKERS = 4
STUDY = pytest.StashKey[Study]()


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="shitlib-notebooks-")
    config.add_cleanup(folder.cleanup)
    config.stash[STUDY] = Study(Path(folder.name).resolve())
    settings.remember(config.stash[STUDY], {"steps": TRAINING_STEPS})


def pytest_xdist_auto_num_workers(config):
    """A worker on each core for the whole suite. A part of it is done before they would have started."""
    cores = machine.cores()
    if cores == 1 or config.option.file_or_dir or config.option.keyword:
        return 0
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    return min(cores, MAX_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes the notebooks and then what needs their study. The rest is dealt out by file."""

    def needs_study(item):
        return "sample_study" in getattr(item, "fixturenames", ())

    items.sort(key=needs_study)
    for item in items:
        together = isinstance(item, IPyNbCell) or needs_study(item)
        item.add_marker(pytest.mark.xdist_group("notebooks" if together else item.path.stem))


def compare_results(cell, fresh, committed):
    return IPyNbCell.compare_outputs(cell, refresh.lasting(fresh), refresh.lasting(committed))


def run_chain(study, last):
    """Makes up for the notebooks that were not selected, so that any test can run alone."""
    for path in layout.templates(min(last, layout.LAST_OF_CHAIN)):
        if not study.record(path.stem).exists():
            with notebooks.environment(**refresh.OFFLINE):
                notebooks.execute(study, path.stem, notebooks.load(path))


@pytest.fixture
def sample_study(pytestconfig, tmp_path):
    """The test's own copy of a study in which the whole chain has run on the sample."""
    run_chain(pytestconfig.stash[STUDY], layout.LAST_OF_CHAIN)
    return Study(shutil.copytree(pytestconfig.stash[STUDY].folder, tmp_path.resolve() / "data" / "sample"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if not isinstance(item, IPyNbCell):
        return (yield)
    item.compare_outputs = functools.partial(compare_results, item)
    study = item.config.stash[STUDY]
    if item.cell_num == 0 and item.path.parent == layout.TEMPLATES:
        run_chain(study, layout.number(item.path.stem) - 1)
    # With its fingerprint, the step leaves the same record as under `shitlib run`.
    variables = {records.NOTEBOOK_VARIABLE: notebooks.fingerprint(item.parent.nb)}
    # A notebook's kernel starts while its first cell is set up.
    with notebooks.environment(SHITLIB_STUDY=str(study.folder), **variables, **refresh.OFFLINE):
        return (yield)
