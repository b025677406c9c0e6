import pandas as pd
import pytest

from shitlib import model
from shitlib.errors import ShitlibError
from shitlib.model import examples, plan, storage
from shitlib.model.material import Material
from shitlib.transformer import loop


@pytest.fixture(scope="module")
def headlines(releases):
    return releases[["headline"]].head(400)


def weights(folder):
    return (folder / storage.WEIGHTS).read_bytes()


def test_the_model_learns_and_the_counts_help(shitifier):
    unseen = ["Polizei sucht Zeugen nach Einbruch in Bäckerei", "Radfahrerin bei Unfall leicht verletzt"]
    assert shitifier.facts["losses"][-1] < 0.7 * shitifier.facts["losses"][0]
    assert shitifier.bits_per_char(unseen) < shitifier.network_alone().bits_per_char(unseen) < 3


@pytest.mark.parametrize("threads", [1, 2])
def test_the_recorded_plan_repeats_a_timed_run_bit_for_bit(headlines, tmp_path, threads):
    model.train(headlines, tmp_path / "timed", minutes=0.01, threads=threads, device="cpu")
    model.train(headlines, tmp_path / "again", plan=model.load(tmp_path / "timed").plan)
    assert weights(tmp_path / "timed") == weights(tmp_path / "again")


def test_an_interrupted_run_resumes_to_the_same_bytes(headlines, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings = {"steps": 20, "threads": 1, "device": "cpu"}
    model.train(headlines, tmp_path / "whole", **settings)

    def interrupt(share, _):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.train(headlines, tmp_path / "broken", watch=interrupt, **settings)
    with pytest.raises(ShitlibError, match="interrupted"):
        model.load(tmp_path / "broken")
    shares = []
    model.train(headlines, tmp_path / "broken", watch=lambda share, _: shares.append(share), **settings)
    assert shares[0] > 0.4
    assert weights(tmp_path / "whole") == weights(tmp_path / "broken")
    assert not (tmp_path / "broken" / storage.CHECKPOINT).exists()


def test_a_checkpoint_of_other_rows_is_not_resumed(headlines, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        model.train(headlines, tmp_path, steps=10, watch=lambda share, _: 1 / (share < 0.5))
    shares = []
    model.train(headlines[::-1], tmp_path, steps=10, watch=lambda share, _: shares.append(share))
    assert shares[0] == 0.01


def test_settings_by_hand_hold_and_truncations_are_counted(headlines, tmp_path):
    trained = model.train(
        headlines, tmp_path, steps=3, context=32, layers=1, heads=3, width=48, tokens="characters"
    )
    assert (trained.plan.context, trained.plan.layers, trained.plan.heads, trained.plan.width) == (
        32,
        1,
        3,
        48,
    )
    longer = sum(len(item.headline) + 1 >= 32 for item in Material.of(headlines).train)
    assert longer <= trained.facts["truncated_headlines"] < trained.facts["rows"]


def test_barred_and_test_rows_never_reach_training(headlines):
    table = headlines.drop_duplicates().reset_index(drop=True)
    table = table.assign(
        may_train=table.index >= 50,
        split=[("train", "train", "validation", "test")[i % 4] for i in table.index],
    )
    material = Material.of(table)
    for items, split in [(material.train, "train"), (material.held_out, "validation")]:
        assert {item.headline for item in items} == set(
            table["headline"][table["may_train"] & (table["split"] == split)]
        )


def test_past_some_budget_a_small_corpus_gets_the_same_plan():
    rows = [examples.Row([5] * 12, [], 0)] * 2000
    hour, day = (plan.choose(plan.Wishes(minutes=minutes, threads=2), rows, 2048) for minutes in (60, 1440))
    assert hour == day
    assert plan.choose(plan.Wishes(minutes=60, threads=2), rows * 100, 2048).width > hour.width


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"minutes": 1, "steps": 5}, "not both"),
        ({"minutes": 0}, "positive"),
        ({"width": 50, "heads": 4}, "does not divide"),
        ({"tokens": "words"}, "characters"),
        ({"layers": 10_000}, "from 1 to"),
    ],
)
def test_bad_settings_name_their_cause(headlines, tmp_path, settings, cause):
    with pytest.raises(ShitlibError, match=cause):
        model.train(headlines, tmp_path, **settings)


def test_too_small_a_corpus_is_refused(headlines, tmp_path):
    with pytest.raises(ShitlibError, match="too small"):
        model.train(headlines.head(10), tmp_path)
    with pytest.raises(ShitlibError, match="may_train false"):
        model.train(headlines.assign(may_train=False), tmp_path)


def test_a_damaged_model_is_an_error(model_folder, tmp_path):
    (tmp_path / storage.WEIGHTS).write_bytes(weights(model_folder)[:5000])
    with pytest.raises(ShitlibError, match="damaged"):
        model.load(tmp_path)


def test_the_model_file_holds_no_headline(releases, model_folder):
    content = weights(model_folder)
    assert not [
        line for line in releases["headline"].head(100) if len(line) > 30 and line.encode() in content
    ]


def test_fine_tuning_takes_up_the_style_and_guards_both_corpora(shitifier, releases, tmp_path):
    things = ["Sauerteig", "Kompost", "Drucker", "Kater", "Rasen", "Router", "Wecker", "Kaktus", "Keller"]
    moods = ["schmollt", "streikt", "piept", "wuchert", "schweigt", "tropft", "summt", "gewinnt"]
    titles = [
        f"Warum mein {thing} {when} {mood}"
        for thing in things
        for mood in moods
        for when in ("nachts", "nie")
    ]
    before = shitifier.bits_per_char(titles[::7])
    model.fine_tune(
        shitifier, pd.DataFrame({"headline": [t for t in titles if t not in titles[::7]]}), tmp_path
    )
    tuned = model.load(tmp_path)
    assert tuned.bits_per_char(titles[::7]) < 0.3 * before
    assert shitifier.bits_per_char(titles[::7]) == before
    assert tuned.guard.copies([titles[1], releases["headline"].iloc[0]]).all()
