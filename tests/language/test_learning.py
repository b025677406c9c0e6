from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from shitlib import language
from shitlib.errors import ShitlibError
from shitlib.language import detector, trials


@pytest.fixture(scope="module")
def learnt():
    own = {
        "de": trials.examples("plain").query("language == 'de'")["text"],
        "hi": trials.running_words("hi", 2000),
    }
    return language.learn(own, ["da", "ro"])


@pytest.fixture
def small_cache(tmp_path, monkeypatch):
    """`built_in` without its memory, for two short word lists, and with a folder of its own."""
    monkeypatch.setenv("SHITLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(detector, "LANGUAGES", ("da",))
    return lambda: detector.built_in.__wrapped__(("id",))


def test_languages_from_own_texts_join_those_of_wordfreq(learnt):
    texts = [
        "Der Zug ist schon wieder weg",
        "पुलिस गवाहों की तलाश कर रही है",
        "Poliția caută martori",
        "Полиция",
    ]
    assert learnt.detect(texts)["language"].tolist() == ["de", "hi", "ro", "und"]
    assert language.tag([texts[1].split()], detector=learnt) == [["hi"] * 7]
    rows = language.screen(pd.DataFrame({"headline": texts}), "hi", learnt).rows
    assert rows["headline"].tolist() == texts[1:2]
    with pytest.raises(ShitlibError, match="does not know 'fr'"):
        learnt.detect(texts, ["fr"])


def test_what_cannot_be_learnt_is_refused():
    with pytest.raises(ShitlibError, match="have 2 different words"):
        language.learn({"nds": ["Moin moin", "Tschüüs"]})
    with pytest.raises(ShitlibError, match="have 0 different words"):
        language.learn({"nds": []})
    with pytest.raises(ShitlibError, match="at most 32"):
        language.learn({f"x{n}": [] for n in range(13)})


def test_saving_and_loading(learnt, tmp_path):
    learnt.save(tmp_path / "own.npz")
    texts = ["Der Zug ist weg", "martori"]
    pd.testing.assert_frame_equal(language.load(tmp_path / "own.npz").detect(texts), learnt.detect(texts))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 999}, "another version"),
        ({"word_costs": np.zeros(9, np.uint8)}, "damaged"),
        ({"gram_entries": np.ones(9, np.uint32)}, "damaged"),
        ({"composed": np.zeros(1, np.uint16)}, "damaged"),
    ],
)
def test_unfit_files_are_refused(learnt, tmp_path, change, message):
    learnt.save(tmp_path / "own.npz")
    with np.load(tmp_path / "own.npz") as stored:
        np.savez(tmp_path / "changed.npz", **{**stored, **change})
    with pytest.raises(ShitlibError, match=message):
        language.load(tmp_path / "changed.npz")


def test_a_damaged_cache_is_rebuilt_to_the_same_bytes(small_cache, tmp_path):
    small_cache()
    (path,) = tmp_path.glob("cache/*.npz")
    content = path.read_bytes()
    path.write_bytes(content[:1000])
    assert small_cache().detect(["Polisi sedang mencari saksi"])["language"].tolist() == ["id"]
    assert path.read_bytes() == content


def test_two_first_uses_at_once_build_once(small_cache, monkeypatch):
    builds = []
    monkeypatch.setattr(detector, "learn", lambda *given: builds.append(given) or language.learn(*given))
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(lambda _: small_cache().languages, range(2)))
    assert (built, len(builds)) == ([("da", "id")] * 2, 1)


def test_a_cache_that_cannot_be_written_is_no_obstacle(small_cache, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert small_cache().languages == ("da", "id")
