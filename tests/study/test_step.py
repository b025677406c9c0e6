import csv
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from shitlib import study
from shitlib.errors import ShitlibError
from shitlib.study import layout, rows


def table(*ids):
    return pd.DataFrame({"id": pd.Series(ids, dtype="str"), "headline": "Kuh entlaufen"})


def pass_on(name, ids, **parameters):
    step = study.begin(name, "study", **parameters)
    if name != "03_clean":
        step.rows()
    step.save(table(*ids))
    step.finish()


def test_steps_after_06_get_no_plain_rows(stand_in):
    pass_on("03_clean", "ab")
    later = study.begin("07_characters", "study")
    with pytest.raises(ShitlibError, match="needs the rows of 06"):
        later.rows()
    for way_round in (lambda: later.rows("03_clean"), later.inputs):
        with pytest.raises(ShitlibError, match="pseudonymised rows only"):
            way_round()
    with pytest.raises(ShitlibError, match="not pseudonymised"):
        pass_on("06_pseudonymise", "ab")
    pass_on("06_pseudonymise", "cd")
    assert list(later.rows()["id"]) == ["c", "d"]


def test_rows_from_a_skipped_notebook_are_refused(stand_in):
    for name, ids in (("03_clean", "ab"), ("06_pseudonymise", "cd"), ("07_characters", "cd")):
        pass_on(name, ids)
    pass_on("03_clean", "abe")
    with pytest.raises(ShitlibError, match="06_pseudonymise are out of date"):
        study.begin("09_split", "study").rows()


def test_only_the_sample_has_the_public_key(headlines):
    public = study.begin("06_pseudonymise", "study").key
    pass_on("03_clean", "ab", corpus=str(headlines))
    later = study.begin("06_pseudonymise", "study")
    assert not later.is_sample
    assert later.key == study.begin("06_pseudonymise", "study").key != public
    assert later.key != study.begin("06_pseudonymise", "other", corpus=str(headlines)).key
    assert later.study.key_file.stat().st_mode & 0o077 == 0
    later.remember(corpus="none")
    with pytest.raises(ShitlibError, match="out of date"):
        study.begin("06_pseudonymise", "study").rows()


def test_a_real_corpus_stays_out_of_the_samples_study(headlines):
    assert study.begin("03_clean").study == layout.sample_study()
    assert study.begin("03_clean", corpus=str(headlines)).study.folder.name == "police"
    companion = study.begin("12_revisions", sightings=str(headlines))
    assert companion.study.folder.name == "police"
    assert companion.key != study.begin("06_pseudonymise").key
    with pytest.raises(ShitlibError, match="kept for the invented sample"):
        study.begin("03_clean", "data/sample", corpus=str(headlines))


def test_a_real_corpus_stays_out_of_a_tracked_notebook(stand_in, headlines, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(stand_in("03_clean")))
    assert study.begin("03_clean", "study").is_sample
    with pytest.raises(ShitlibError, match="shitlib lab"):
        study.begin("03_clean", "study", corpus=str(headlines))


def test_which_study_is_meant(stand_in, tmp_path, monkeypatch):
    first = study.begin("03_clean", "first").study
    first.notebooks.mkdir()
    monkeypatch.chdir(first.notebooks)
    assert study.begin("03_clean").study == first
    monkeypatch.setenv("SHITLIB_STUDY", str(tmp_path / "second"))
    assert study.begin("03_clean").study.folder.name == "second"


def test_the_default_study_is_the_same_all_over_the_checkout(monkeypatch):
    for folder in (layout.CHECKOUT, layout.TEMPLATES):
        monkeypatch.chdir(folder)
        assert layout.data_folder() == layout.CHECKOUT / "data"


def test_inputs_join_files_and_scraped_rows(headlines):
    copy = headlines.with_name("copy.txt")
    copy.write_text(headlines.read_text())
    scrape = study.begin("02_scrape", "study", corpus=[headlines, copy], source="http://feed.test/")
    scrape.save(table())
    assert len(study.begin("03_clean", "study").inputs()) == 6
    scrape.save(table("s"))
    joined = study.begin("03_clean", "study").inputs()
    assert len(joined) == joined["id"].nunique() == 7


def test_sightings_come_from_their_files_or_else_from_the_polled_feeds(headlines):
    assert study.begin("12_revisions", "study").sightings().empty
    scrape = study.begin("02_scrape", "study", source="http://feed.test/")
    scrape.save(table("archive", "feed").assign(fetched_at=[pd.NaT, pd.Timestamp("2025-03-03", tz="UTC")]))
    assert list(study.begin("12_revisions", "study").sightings()["id"]) == ["feed"]
    assert len(study.begin("12_revisions", "study", sightings=str(headlines)).sightings()) == 3


@given(st.lists(st.lists(st.sampled_from(["a", "b", "a+1", "a+1+1"]), unique=True), min_size=1, max_size=4))
def test_combined_ids_are_unique_and_the_first_table_keeps_its_own(id_lists):
    joined = rows.combine([table(*ids) for ids in id_lists])
    assert joined["id"].nunique() == sum(map(len, id_lists))
    assert list(joined["id"][: len(id_lists[0])]) == id_lists[0]


def test_exhibits_are_published_and_old_ones_removed(stand_in):
    step = study.begin("03_clean", "study")
    step.figure("funnel", Figure(), "A caption")
    step.table("words", pd.DataFrame({"word": ["=1+1", "a;=b"], "count": [-1, 2]}), "Words")
    step.note(rows=pd.Series([3]).iloc[0])
    step.finish()
    with (step.study.figures / "03_words.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["word", "count"], ["'=1+1", "-1"], ["a;=b", "2"]]
    later = study.begin("11_generate", "study")
    assert later.notes("03_clean") == {"rows": 3}
    assert later.results()["03_clean"]["figures"]["funnel"]["caption"] == "A caption"
    study.begin("03_clean", "study").finish()
    assert not list(step.study.figures.iterdir())


def test_the_record_names_only_the_code_and_data_that_were_loaded():
    program = "import shitlib.corpus; from shitlib.study import records; print(*records.loaded_code())"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    names = loaded.stdout.split()
    assert {"corpus/table.py", "corpus/blacklist.txt"} <= set(names)
    assert not [name for name in names if name.startswith(("revisions", "model"))]
