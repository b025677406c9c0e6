import pytest

from shitlib import corpus, model, privacy, sample


@pytest.fixture(scope="session")
def releases():
    return privacy.pseudonymise(corpus.clean(sample.releases(2500)).rows, key=b"a key for tests only").rows


@pytest.fixture(scope="session")
def model_folder(releases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model.train(releases, folder, steps=120, threads=1, device="cpu")
    return folder


@pytest.fixture(scope="session")
def shitifier(model_folder):
    return model.load(model_folder)
