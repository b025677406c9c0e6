import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from shitlib import corpus, privacy
from shitlib.errors import ShitlibError
from shitlib.plots.privacy import shares
from shitlib.privacy import detect


@pytest.fixture
def table():
    columns = {
        "id": ["koeln-1", "koeln-2", "koeln-3"],
        "source": "polizei-koeln",
        "published": "2020-01-02 03:04",
        "category": ["Köln", "verkehr", "lokales/koeln"],
        "headline": ["Jürgen Brinkmann aus Köln vermisst", "Jürgen Brinkmann ist zurück", None],
        "teaser": ["Brinkmann trägt einen Hut.", None, "Auto brennt"],
        "url": "https://polizei.example/koeln",
        "place": "Köln",
        "note": "Köln",
        "group": ["koeln", "koeln", None],
        "may_train": [True, False, True],
    }
    return pd.DataFrame(columns, index=[7, 7, 3])


def test_no_column_carries_the_original(table):
    before = table.copy()
    rows = privacy.pseudonymise(table, "key").rows
    assert_frame_equal(table, before)
    assert list(rows) == [*corpus.COLUMNS, "group"]
    assert not [name for name in ("köln", "koeln", "brinkmann", "jürgen") if name in rows.to_csv().casefold()]


def test_what_later_steps_need_survives(table):
    rows = privacy.pseudonymise(table, "key").rows
    assert rows.index.tolist() == [7, 7, 3]
    assert rows["id"].is_unique
    assert pd.factorize(rows["group"])[0].tolist() == [0, 0, -1]
    assert rows["may_train"].tolist() == [True, False, True]
    assert rows["category"].iloc[1] == "verkehr"
    assert (rows["published"] == pd.Timestamp("2020-01-02 03:04", tz="Europe/Berlin")).all()
    assert rows[["headline", "teaser"]].isna().equals(table[["headline", "teaser"]].isna())


def test_a_person_is_one_within_a_row_and_new_in_the_next(table):
    rows = privacy.pseudonymise(table, "key").rows
    first, second = (headline.split()[:2] for headline in rows["headline"].iloc[:2])
    assert rows["teaser"].iloc[0] == f"{first[1]} trägt einen Hut."
    assert first != second


def test_a_row_depends_on_nothing_but_itself_and_the_key(table, monkeypatch):
    together = privacy.pseudonymise(table, b"key").rows
    assert_frame_equal(
        pd.concat(privacy.pseudonymise(table[i : i + 1], "key").rows for i in range(3)), together
    )
    monkeypatch.setattr(detect, "CHARACTERS_AT_ONCE", 10)
    assert_frame_equal(privacy.pseudonymise(table, b"key").rows, together)
    assert not privacy.pseudonymise(table).rows["id"].equals(privacy.pseudonymise(table).rows["id"])


def test_the_funnel_counts_rows(table):
    funnel = privacy.pseudonymise(table, "key").funnel
    assert funnel.set_index("rule")["changed"][["persons", "towns and districts", "ages"]].tolist() == [
        2,
        1,
        0,
    ]
    assert len(shares(funnel).axes[0].patches) == len(funnel)


def test_empty_input():
    assert privacy.pseudonymise(pd.DataFrame({"headline": []})).rows.empty
    assert privacy.real_names([]) == []


def test_bad_input_is_named(table):
    with pytest.raises(ShitlibError, match="key"):
        privacy.pseudonymise(table, b"")
    with pytest.raises(ShitlibError, match="headline"):
        privacy.pseudonymise(table.drop(columns="headline"))
    with pytest.raises(ShitlibError, match="list of texts"):
        privacy.real_names("Köln")
