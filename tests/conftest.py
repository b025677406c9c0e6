import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora named by SHITLIB_DATA. Tests that need it skip without it."""
    folder = os.environ.get("SHITLIB_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SHITLIB_DATA does not name a folder of real corpora")
    return Path(folder)


@pytest.fixture(autouse=True)
def no_study_of_the_user(monkeypatch):
    monkeypatch.delenv("SHITLIB_STUDY", raising=False)
