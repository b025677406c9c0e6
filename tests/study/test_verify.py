"""`shitlib run --verify`, on the stand-in chain."""

from pathlib import Path

import pytest

from shitlib import sample
from shitlib.sample import archive

STUDY = Path("data/police")
DRAW = "import random; drawn = {}random.random(); step.note(drawn=drawn)"
WRITE = "step.model.mkdir(exist_ok=True); (step.model / 'weights.txt').write_text(str(drawn))"


@pytest.fixture
def ran(chain, headlines, shitlib):
    shitlib("run", "--corpus", headlines, "-p", "n", 2)


def verdicts(printed):
    return dict(line.split()[::-1] for line in printed.splitlines() if line.startswith("  "))


def test_a_run_is_redone_from_its_records_and_the_study_is_left_alone(ran, shitlib, contents):
    (STUDY / "study.toml").write_text("n = 7\n")
    before = contents(STUDY)
    found = verdicts(shitlib("run", "--verify"))
    assert set(found.values()) == {"same"}
    assert {"processed/06_pseudonymise/rows.parquet", "model/weights.txt", "report.html"} <= set(found)
    assert contents(STUDY) == before


def test_a_step_that_does_not_repeat_itself_is_named(ran, stand_in, shitlib):
    stand_in("10_train", DRAW.format(""), WRITE)
    shitlib("run")
    printed = shitlib("run", "--verify", status=1)
    found = verdicts(printed)
    assert (found["interim/03_clean/rows.parquet"], found["model/weights.txt"]) == ("same", "DIFFERS")
    assert "interim/verify" in printed and (STUDY / "interim/verify/model/weights.txt").exists()

    stand_in("10_train", DRAW.format("step.recorded('drawn') or "), WRITE)
    shitlib("run")
    shitlib("run", "--verify")
    assert not (STUDY / "interim/verify").exists()


def test_files_that_were_changed_later_are_found_and_a_purge_takes_the_second_run(ran, shitlib):
    (STUDY / "report.html").write_text("Better results")
    (STUDY / "model/weights.txt").rename(STUDY / "model/other.txt")
    printed = shitlib("run", "--verify", status=1)
    wrong = {name: verdict for name, verdict in verdicts(printed).items() if verdict != "same"}
    assert wrong == {"report.html": "DIFFERS", "model/weights.txt": "MISSING", "model/other.txt": "EXTRA"}
    assert "report.html was changed or removed after the run" in printed
    shitlib("purge", "--yes")
    assert not list(STUDY.rglob("pseudonym.key"))
    assert "was purged" in shitlib("run", "--verify", status=1)


@pytest.mark.parametrize("name", ["police.txt", STUDY / "pseudonym.key", STUDY / "blacklist.txt"])
def test_a_changed_input_is_named(ran, shitlib, name):
    Path(name).write_text("Something else, and long enough")
    assert f"{Path(name).name} has changed since" in shitlib("run", "--verify", status=1)


def test_it_needs_a_run_and_takes_no_new_settings(chain, headlines, shitlib):
    assert "no finished run" in shitlib("run", "--verify", status=1)
    shitlib("run", "--corpus", headlines)
    shitlib("run", "--corpus", headlines, "--verify")
    assert "new settings" in shitlib("run", "--verify", "-p", "n", 3, status=1)


def test_sources_are_not_asked_again(chain, stand_in, shitlib):
    load = "from shitlib import collect; sources = [collect.load(name) for name in step.settings.source]"
    stand_in("01_rights", load, "step.note(verdicts=collect.survey(sources)['decision'].to_dict())")
    scrape = "step.save(collect.scrape_all(sources, step.raw, offline=step.verifying)[0])"
    stand_in("02_scrape", load, scrape, "step.read(step.raw)")
    with archive.Archive(sample.releases(20)) as site:
        Path("feed.toml").write_text(f'name = "feed"\nurl = "{site.feed().url}"\ndelay = 0\n')
        shitlib("run", "--source", "feed.toml")
        site.requests.clear()
        found = verdicts(shitlib("run", "--verify"))
    assert site.requests == []
    assert (found["results/01_rights.json"], found["interim/02_scrape/rows.parquet"]) == ("given", "same")
