"""How nbval runs the notebooks: in order, in one scratch study of the sample, with a short training."""

import functools
import tempfile
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell

from shitlib.study import Study, layout, notebooks, refresh, settings

TRAINING_STEPS = 20
STUDY = pytest.StashKey[Study]()


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="shitlib-notebooks-")
    config.add_cleanup(folder.cleanup)
    config.stash[STUDY] = Study(Path(folder.name).resolve())
    settings.remember(config.stash[STUDY], {"steps": TRAINING_STEPS})


def compare_results(cell, fresh, committed):
    return IPyNbCell.compare_outputs(cell, refresh.lasting(fresh), refresh.lasting(committed))


def run_earlier_steps(study, path):
    """Lets one notebook be tested alone."""
    if path.parent == layout.TEMPLATES and (last := layout.number(path.stem)) <= layout.LAST_COMPANION:
        for earlier in layout.templates(min(last - 1, layout.LAST_OF_CHAIN)):
            if not study.record(earlier.stem).exists():
                notebooks.execute(study, earlier.stem, notebooks.load(earlier))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if not isinstance(item, IPyNbCell):
        return (yield)
    item.compare_outputs = functools.partial(compare_results, item)
    study = item.config.stash[STUDY]
    # A notebook's kernel starts while its first cell is set up.
    with notebooks.environment(SHITLIB_STUDY=str(study.folder), **refresh.OFFLINE):
        if item.cell_num == 0:
            run_earlier_steps(study, item.path)
        return (yield)
