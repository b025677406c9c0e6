import io
from pathlib import Path

import pandas as pd
import pytest

NAME = "Zwirbelhuber"
STUDY = Path("data/police")


def decoded(path):
    return pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text(errors="replace")


def telling(folder):
    return {path.name for path in folder.rglob("*") if path.is_file() and NAME in decoded(path)}


def plant(*names):
    for path in (STUDY / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Quendolin {NAME} vermisst")


def test_no_name_survives_and_the_results_are_kept_from_a_later_run(chain, shitlib, contents):
    shitlib("run", "--corpus", "police.txt")
    plant("raw/page", "notebooks/.ipynb_checkpoints/a", ".ipynb_checkpoints/b", "model/.partial-1-c")
    plant("drop.txt", "persons.txt")
    assert telling(STUDY) == {"rows.parquet", "page", "a", "b", ".partial-1-c", "drop.txt", "persons.txt"}
    shitlib("purge", "--yes")
    assert not telling(STUDY)
    left = {path.name for path in STUDY.iterdir() if not path.name.startswith(".")}
    assert left == {"model", "results", "figures", "report.html", "study.toml", "blacklist.txt", "PURGED.txt"}
    kept = contents(STUDY)
    for command in (["run"], ["run", "--corpus", "police.txt"], ["lab"]):
        assert "was purged" in shitlib(*command, status=1)
    assert "Nothing private" in shitlib("purge")
    assert contents(STUDY) == kept


@pytest.mark.parametrize(("answer", "purged"), [("", False), ("\n", False), ("no\n", False), ("Y\n", True)])
def test_it_lists_and_asks_first(chain, shitlib, monkeypatch, answer, purged):
    shitlib("run", "--corpus", "police.txt")
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    printed = shitlib("purge", status=int(not purged))
    assert printed.index("pseudonym.key") < printed.index("Delete?")
    assert (STUDY / "pseudonym.key").exists() != purged


def test_the_users_files_and_everything_outside_are_spared(chain, shitlib, headlines):
    plant("raw/there_first.txt")
    shitlib("run", "--study", STUDY, "--corpus", "police.txt")
    plant("raw/former.txt", "interim/current.txt", "../outside/page", "inner/.ipynb_checkpoints/inner")
    (STUDY / "inner/study.toml").touch()
    (STUDY / "raw/link").symlink_to(Path("data/outside").resolve())
    for name in ("raw/former.txt", "interim/current.txt"):
        shitlib("run", "--study", STUDY, "--corpus", STUDY / name, "--from-folder", ".")
    assert "raw/link is a link" in shitlib("purge", "--yes")
    spared = {"there_first.txt", "former.txt", "current.txt", "page", "inner", "police.txt"}
    assert telling(Path()) == spared


def test_a_folder_that_is_no_study_is_left_alone(stand_in, shitlib):
    plant("raw/page")
    assert "not a study" in shitlib("purge", "--study", STUDY, "--yes", status=1)
    assert telling(STUDY) == {"page"}
