import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import duplicates, sample, split
from shitlib.errors import ShitlibError
from shitlib.plots import split as plots


def distinct(n, **columns):
    return pd.DataFrame({"headline": [f"wort{i} satz{i} zeile{i}" for i in range(n)], **columns})


def straddles(assigned, labels):
    usable = assigned["split"] != "excluded"
    return int((assigned["split"][usable].groupby(labels[usable]).nunique() > 1).sum())


@pytest.fixture(scope="module")
def releases():
    return sample.releases(4_000)


def test_planted_copies_stay_with_their_originals(releases):
    copies = sample.planted(4_000).dropna(subset="original")
    parts = split.assign(releases, 0.3, 0.3)["split"].to_numpy()
    assert len(set(parts[copies["row"]])) == 3
    assert (parts[copies["row"]] == parts[copies["original"].to_numpy(int)]).all()


def test_a_random_split_leaks_and_ours_does_not(releases):
    assigned = split.assign(releases)
    careless = split.at_random(assigned)
    assert split.sizes(careless).equals(split.sizes(assigned))
    assert split.leaks(assigned)["rows"].iloc[:3].tolist() == [0, 0, 0]
    assert (split.leaks(careless)["rows"].iloc[:3] > 0).all()


def test_ties_of_different_kinds_form_one_chain():
    long = "Dackel stoppt Einbrecher im Garten hinter dem alten Rathaus"
    table = pd.DataFrame(
        [
            ("Eins", None, "a"),
            ("Zwei", "Der  Text, im Umbruch.", "a"),
            (long, "der text im\nUMBRUCH", "b"),
            (f"{long} erneut", "", None),
            ("Allein", "", None),
            ("Einsam", " ", ""),
            ("Fern", None, ""),
        ],
        columns=["headline", "teaser", "group"],
    )
    assert split.bundles(table).tolist() == [0, 0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize(("n", "held_out"), [(20_000, 500), (4_000, 200), (500, 50), (3, 1)])
def test_default_shares(n, held_out):
    rows = split.sizes(split.assign(distinct(n)))["rows"]
    assert rows.tolist() == [n - 2 * held_out, held_out, held_out, 0]


@pytest.mark.parametrize("seed", range(5))
def test_shares_hold_beside_huge_groups(seed):
    groups = np.concatenate([np.zeros(1_000), np.repeat([1, 2, 3, 4], 150), 5 + np.arange(400) // 2])
    assigned = split.assign(distinct(2_000, group=groups), 0.05, 0.1, seed)
    assert split.sizes(assigned)["rows"].tolist() == [1_700, 100, 200, 0]
    assert straddles(assigned, groups) == 0


def test_when_all_groups_are_large_each_part_still_gets_one():
    assigned = split.assign(distinct(1_000, group=np.arange(1_000) // 100), 0.02, 0.02)
    assert split.sizes(assigned)["rows"].tolist() == [800, 100, 100, 0]


def test_rows_without_permission_are_in_no_part():
    assigned = split.assign(distinct(400, may_train=["ja", "nein", None, "true"] * 100), 0.1, 0.1)
    assert (assigned["split"] == "excluded").tolist() == [False, True, True, False] * 100
    assert split.sizes(assigned)["rows"].tolist() == [160, 20, 20, 200]
    assert set(split.assign(distinct(9, fetched_at="2024-01-01"))["split"]) == {"excluded"}


def test_the_seed_decides_and_the_order_of_rows_does_not(releases):
    assigned = split.assign(releases, seed=1)
    assert split.assign(releases.sample(frac=1, random_state=0), seed=1).sort_index().equals(assigned)
    assert not split.assign(releases, seed=2)["split"].equals(assigned["split"])


def test_new_rows_move_few_old_ones():
    before, after = (split.assign(distinct(n), 0.1, 0.1)["split"][:2_000] for n in (2_000, 2_200))
    assert (before != after).mean() < 0.02


def test_the_table_comes_back_with_one_more_column():
    table = distinct(30, published="irgendwann").set_axis([5] * 30)
    original = table.copy()
    pd.testing.assert_frame_equal(split.assign(table).drop(columns="split"), original)
    pd.testing.assert_frame_equal(table, original)


def test_tables_too_small_to_split():
    assert split.assign(distinct(0))["split"].tolist() == []
    assert split.assign(pd.DataFrame({"headline": ["Gleich"] * 3}))["split"].tolist() == ["train"] * 3


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"test_share": 5}, "test_share must be"),
        ({"validation_share": float("nan")}, "validation_share must be"),
        ({"validation_share": 0.5, "test_share": 0.5}, "no training rows"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings_name_the_cause(keywords, cause):
    with pytest.raises(ShitlibError, match=cause):
        split.assign(distinct(10), **keywords)


def test_a_table_without_headlines_is_refused():
    with pytest.raises(ShitlibError, match="headline"):
        split.assign(pd.DataFrame({"text": ["a"]}))


@given(
    st.lists(st.tuples(*[st.integers(0, 40)] * 3, st.booleans()), min_size=1, max_size=30), st.integers(0, 9)
)
def test_no_tie_is_ever_cut(rows, seed):
    table = pd.DataFrame(rows, columns=["headline", "teaser", "group", "may_train"])
    table["headline"], table["teaser"] = (f"{name} " + table[name].astype(str) for name in table.columns[:2])
    assigned = split.assign(table, 0.3, 0.3, seed)
    assert [straddles(assigned, table[name]) for name in ("headline", "teaser", "group")] == [0, 0, 0]
    assert ((assigned["split"] == "excluded") == ~table["may_train"]).all()
    assert (assigned["split"] == "train").any() == table["may_train"].any()


def test_figures_show_what_was_counted(releases):
    leaks = split.leaks(split.at_random(split.assign(releases)))
    bars = plots.leaks({"at random": leaks}).axes[0].patches
    assert [bar.get_width() for bar in bars] == leaks["share"].tolist()
    points = plots.bundle_sizes(split.bundles(releases)).axes[0].collections[0].get_offsets()
    assert (points[:, 0] * points[:, 1]).sum() == len(releases)


def test_real_releases(real_data):
    table = pd.read_parquet(real_data / "headlines" / "police.parquet")
    assigned = split.assign(table)
    assert split.sizes(assigned)["share"].iloc[1:3].tolist() == pytest.approx([0.025, 0.025], abs=1e-4)
    assert straddles(assigned, duplicates.group(table, for_split=True)["group"]) == 0
    assert straddles(assigned, table["teaser"].where(table["teaser"].str.contains(r"\w"))) == 0
