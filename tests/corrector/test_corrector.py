import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import corrector
from shitlib.corrections import edits, m2
from shitlib.corrector import __main__, counts, storage
from shitlib.errors import ShitlibError
from shitlib.sample import wiki


def test_the_table_has_a_row_for_each_ingredient_and_source(rebuilt):
    folder, printed = rebuilt
    table = pd.read_csv(folder / "ab.csv", index_col="training")
    further = f"with {folder.parent / 'more.csv'}"
    assert set(table.index) == {"all four", further, *(f"without {name}" for name in corrector.INGREDIENTS)}
    full, others = table.iloc[0], table.iloc[1:]
    assert full["f05"] > 60 and full["unchanged"] > 90
    assert (table["f05_low"] <= table["f05"]).all() and (table["f05"] <= table["f05_high"]).all()
    signs = np.where(others.index == further, 1, -1)
    assert np.allclose(others["adds"], signs * (others["f05"] - full["f05"]), atol=0.16)
    assert "without traps" in printed


def test_the_benchmark_is_kept_out_of_training(rebuilt):
    report = pd.read_csv(rebuilt[0] / "decontamination.csv", index_col=["source", "benchmark"])
    assert report.loc[("learner pairs", "fm-dev.m2"), "exact"] >= 10
    assert not report["hits_left"].any()


def test_a_loaded_corrector_scores_as_the_trained_one(rebuilt, small):
    recorded = json.loads((rebuilt[0] / "scores.json").read_text("utf-8"))["m2"]["fm-dev.m2"]["f05"]
    assert corrector.evaluate(small, m2.read(rebuilt[0].parent / "falko-merlin/fm-dev.m2")).f == recorded


def test_ordinary_sentences_stay_ordinary_and_tokenised_ones_tokenised(small, pairs):
    unseen = pairs[900:1000]
    ordinary = small.correct(unseen["before"])
    assert (unseen["after"] == ordinary).mean() > 0.5
    split = small.correct([" ".join(edits.tokens(sentence)) for sentence in unseen["before"]])
    assert split == [" ".join(edits.tokens(sentence)) for sentence in ordinary]


def test_odd_input(small, pairs):
    assert small.correct([]) == []
    odd = ["", " ", "…", "42", "https://example.org/kirhce", "Привет 你好", "a\x00b", "\ud83d", "h" * 300]
    assert small.correct([*odd, None]) == [*odd, ""]
    assert small.correct(pairs["before"][:20], threshold=1) == pairs["before"][:20].tolist()
    assert small.correct("1 " * 2500) == ["1 " * 2500]
    with pytest.raises(ShitlibError, match="Text 2 has over"):
        small.correct(["Gut.", "Wort " * 2000])
    with pytest.raises(ShitlibError, match="probability"):
        small.correct(["Gut."], threshold=50)


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(
            ["die", "kirhce", "der", "marktplatz", "„", "“", ",", ".", " ", " ", " ", "(", "1765", "ß"]
        )
    )
)
def test_numbers_and_quotes_are_never_touched(small, pieces):
    sentence = "".join(pieces)
    assert re.findall(r"[„“(\d]", small.correct(sentence, threshold=0)[0]) == re.findall(r"[„“(\d]", sentence)


def test_the_same_seed_gives_the_same_corrector(pairs, tmp_path):
    for name in "ab":
        corrector.train(pairs[:60], wiki.sentences(250), tmp_path / name, tokens=2000, trees=3, threads=2)
    assert (tmp_path / "a" / storage.FILE).read_bytes() == (tmp_path / "b" / storage.FILE).read_bytes()


def test_counts_leave_out_the_fold_that_asks():
    keys = np.array([7, 7, 7, 9], np.uint64)
    tally = counts.Tally.of([keys], [np.array([0, 0, 1, 2])])
    asked = np.array([7, 7, 7, 9, 8], np.uint64)
    assert tally.get(asked, np.array([0, 1, counts.WHOLE, 2, 0])).tolist() == [1, 2, 3, 0, 0]


def test_bad_training_data_is_named(pairs, tmp_path, capsys):
    clean = wiki.sentences(250)
    for arguments, options, message in [
        ((pairs[:10], clean), {}, "needs 50 pairs"),
        ((pairs, clean[:10]), {}, "200 clean sentences"),
        ((clean, clean), {}, "before and after"),
        ((pairs, pairs), {}, "named sentence"),
        ((pairs, clean), {"extra": {"traps": pairs}}, "name of its own"),
        ((pairs, clean), {"trees": 0}, "at least 1"),
    ]:
        with pytest.raises(ShitlibError, match=message):
            corrector.train(*arguments, **options)
    assert __main__.main([str(tmp_path), "-o", str(tmp_path / "out")]) == 1
    assert "falko-merlin/*train*.src" in capsys.readouterr().err


def test_a_missing_damaged_or_newer_file_is_named(rebuilt, tmp_path, monkeypatch):
    with pytest.raises(ShitlibError, match="holds no corrector"):
        corrector.load(tmp_path)
    content = (rebuilt[0] / storage.FILE).read_bytes()
    for damaged in (b"", content[:-100], content[:5000] + b"?!" + content[5002:]):
        (tmp_path / storage.FILE).write_bytes(damaged)
        with pytest.raises(ShitlibError, match="damaged"):
            corrector.load(tmp_path)
    monkeypatch.setattr(storage, "VERSION", 0)
    with pytest.raises(ShitlibError, match="newer"):
        corrector.load(rebuilt[0])
