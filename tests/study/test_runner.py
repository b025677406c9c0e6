import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.study import Study, layout, notebooks, records, runner, settings


def reran(printed):
    return dict(re.findall(r"\] (\d\d)_\w+ +running: (.*)", printed))


@pytest.fixture
def police(chain, shitlib):
    assert len(reran(shitlib("run", "--corpus", "police.txt", "-p", "steps", 5))) == 4
    return Study(Path("data/police").resolve())


def test_a_second_run_skips_everything_and_still_prints_the_headlines(police, shitlib):
    printed = shitlib("run")
    assert not reran(printed)
    assert "Machine-made.\n  Gelernt: 3 5" in printed
    assert "Results are in data/police" in printed
    assert len(reran(shitlib("run", "--force"))) == 4


def test_a_setting_reruns_only_the_steps_that_depend_on_it(police, shitlib):
    assert reran(shitlib("run", "-p", "n", 2)) == {"11": "n changed from 20 to 2"}
    assert reran(shitlib("run", "-p", "steps", 6)) == {
        "10": "steps changed from 5 to 6",
        "11": "model changed",
    }


def test_later_steps_rerun_only_if_the_rows_changed(police, shitlib):
    (police.folder / "blacklist.txt").write_text("Nichts")
    assert reran(shitlib("run")) == {"03": "blacklist.txt changed"}
    (police.folder / "blacklist.txt").write_text("Kuh auf der Autobahn")
    assert list(reran(shitlib("run"))) == ["03", "06", "10", "11"]


def test_a_lost_output_or_key_or_record_is_made_again(police, shitlib):
    (police.model / "weights.txt").unlink()
    assert reran(shitlib("run")) == {"10": "its output model was changed or removed"}
    police.key_file.unlink()
    assert reran(shitlib("run")) == {"06": "pseudonym.key changed"}
    police.record("03_clean").write_text("{")
    assert list(reran(shitlib("run"))) == ["03"]


def test_changed_code_reruns_the_step_that_loaded_it(police, shitlib):
    record = records.read(police, "06_pseudonymise") | {"code": {"store.py": "an older hash"}}
    store.write_record(police.record("06_pseudonymise"), record, records.FORMAT)
    assert reran(shitlib("run")) == {"06": "the code changed (shitlib/store.py)"}


def test_a_moved_study_stays_up_to_date(police, shitlib):
    shutil.move(police.folder, "moved")
    assert not reran(shitlib("run", "--study", "moved"))


def test_edits_are_run_and_never_overwritten(police, shitlib, stand_in):
    path = police.notebooks / "10_train.ipynb"
    notebook = notebooks.load(path)
    notebook.cells[0].source = "study_folder = None\nseed = 7"
    notebooks.save(path, notebook)
    edited = path.read_bytes()
    assert reran(shitlib("run")) == {"10": "the notebook changed"}
    stand_in("10_train", "newer = 1")
    stand_in("11_generate", "newer = 1")
    printed = shitlib("run")
    assert reran(printed) == {"11": "the notebook changed"}
    assert "Keeping your edited 10_train" in printed
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    "mistake",
    [
        ["--corpus", "missing.csv"],
        ["--corpus", "broken.parquet"],
        ["--corpus", "empty.txt"],
        ["--corpus", "."],
        ["-p", "stepps", "9"],
        ["--source", "polizei-nrv"],
        ["--minutes", "-1"],
    ],
)
def test_a_mistake_gets_one_sentence_and_changes_nothing(police, shitlib, contents, mistake):
    Path("broken.parquet").write_bytes(b"PAR1\0\0 not really")
    Path("empty.txt").touch()
    before = contents(Path("data"))
    for where in ([], ["--study", police.folder]):
        assert len(shitlib("run", "-p", "seed", 1, *where, *mistake, status=1).splitlines()) == 1
    assert contents(Path("data")) == before


def test_another_file_of_the_same_name_gets_its_own_study(police, shitlib, contents):
    Path("police.csv").write_text("headline\nHund fährt Bus\n")
    before = contents(police.folder)
    assert "Study data/police-2," in shitlib("run", "--corpus", "police.csv")
    assert contents(police.folder) == before
    assert "Study data/police," in shitlib("run", "--corpus", "police.txt")


def test_sources_are_polled_on_every_run(police, shitlib, stand_in):
    stand_in("02_scrape", "from shitlib import corpus", "step.save(corpus.read('police.txt'))")
    shitlib("run", "--study", police.folder, "--source", "http://feed.test/rss")
    assert reran(shitlib("run")) == {"02": "the sources may have changed"}


def test_companions_run_on_request(police, shitlib, stand_in):
    stand_in("12_revisions", "pass")
    assert not reran(shitlib("run"))
    assert reran(shitlib("run", "--all")) == {"12": "first run"}


def test_one_command_at_a_time(police, shitlib):
    with police.lock():
        for command in (["run"], ["purge", "--yes"]):
            assert "Another shitlib command" in shitlib(*command, status=1)


def test_a_run_does_not_take_over_the_settings_of_one_that_slipped_in(police):
    prepared = runner.prepare(police, {"seed": 1})
    runner.prepare(police, {"seed": 2})
    with pytest.raises(ShitlibError, match="Another shitlib command"):
        runner.run(police, prepared=prepared)


def test_a_log_file_is_not_flooded_by_a_progress_bar(capsys):
    progress = runner.Progress()
    for percent in range(100):
        progress.write(f"\rtraining {percent}%")
    progress.write("\rtraining 100%\na warning\n")
    assert capsys.readouterr().err.split("\n    ") == ["    training 0%", "training 100%", "a warning\n"]


def test_kernels_show_progress_and_a_failure_names_its_cell(stand_in, shitlib):
    stand_in("00_start_here", "import sys; print('halfway', file=sys.stderr)")
    stand_in("03_clean", "1 / 0")
    printed = shitlib("run", status=1)
    assert "halfway" in printed
    assert "03_clean.ipynb failed in cell [4]: ZeroDivisionError: division by zero" in printed
    study = layout.sample_study()
    assert "ZeroDivisionError" in (study.notebooks / "executed/03_clean.ipynb").read_text()
    start = notebooks.load(study.notebooks / "00_start_here.ipynb")
    assert records.why_stale(study, "00_start_here", notebooks.fingerprint(start)) is None


def test_an_early_exit_is_no_success(stand_in, shitlib):
    stand_in("00_start_here", "raise SystemExit(0)")
    assert "ended before it reached step.finish()" in shitlib("run", status=1)


def test_bare_papermill_rejects_a_misspelt_name_and_takes_any_setting(stand_in, headlines):
    path = stand_in("03_clean")
    notebook = notebooks.load(path)
    misspelt = ["In[2] += 'covrage = 1'", "covrage = 1", "study.begin('03_clean', study_folder)"]
    notebook.cells.append(nbformat.v4.new_code_cell("\n".join(misspelt)))
    notebooks.save(path, notebook)
    parameters = ["-p", "study_folder", "study", "-p", "corpus", headlines.name]
    command = [sys.executable, "-m", "papermill", path, "out.ipynb", *parameters]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "did you mean 'coverage'" in done.stderr
    assert settings.load(Study(Path("study").resolve())).corpus == [headlines]
