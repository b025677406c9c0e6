import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib.corpus.table import COLUMNS, Funnel, complete, parse_dates
from shitlib.errors import ShitlibError


def berlin(text):
    return pd.Timestamp(text, tz="Europe/Berlin")


@pytest.mark.parametrize(
    "spelling",
    [
        "04. September 2018 | 11:39", "4. Sept. 2018, 11.39 Uhr", "04.09.2018 11:39",
        "4.9.18 11:39:00", "04.09.2018 – 11:39", "Dienstag, den 4. September 2018 um 11:39 Uhr",
        "2018-09-04T11:39:00+02:00", "2018-09-04T09:39:00Z", "2018/09/04 11:39",
        "Tue, 04 Sep 2018 09:39:00 GMT", "Sep 4, 2018 11:39 AM", "Tue, 04 Sep 2018 11:39:00 +0200",
        "04.09.2018 11:39 MESZ", "04-Sep-18 11:39", 1536053940, 43347.485416667,
    ],
)  # fmt: skip
def test_spellings_of_one_moment(spelling):
    assert parse_dates([spelling], strict=True)[0] == berlin("2018-09-04 11:39")


def test_placeholders_are_gaps_and_nonsense_is_named():
    assert parse_dates([None, "", "unbekannt", "0001-01-01", "00.00.0000"], strict=True).isna().all()
    assert parse_dates(["31.02.2020"]).isna().all()
    with pytest.raises(ShitlibError, match=r"Row 2 has '31\.02\.2020'"):
        parse_dates(["01.02.2020", "31.02.2020"], strict=True)


def test_the_column_decides_the_order_in_dates_with_slashes():
    assert parse_dates(["01/02/2024", "13/02/2024"])[0] == berlin("2024-02-01")
    assert parse_dates(["01/02/2024", "02/13/2024"])[0] == berlin("2024-01-02")
    with pytest.raises(ShitlibError, match="ambiguous"):
        parse_dates(["01/02/2024"], strict=True)


def test_the_nights_when_clocks_change():
    times = parse_dates(["31.03.2024 02:30", "27.10.2024 02:30"]).dt.tz_convert("UTC")
    assert times.dt.strftime("%H:%M").tolist() == ["01:30", "00:30"]


def test_complete_fills_in_and_keeps_index_and_argument():
    frame = pd.DataFrame({"place": ["x", "y"], "headline": [110, None]}, index=[7, 7])
    before = frame.copy()
    table = complete(frame)
    assert list(table) == [*COLUMNS, "place"]
    assert table.index.tolist() == [7, 7]
    assert table["headline"].iloc[0] == "110"
    assert table["may_train"].all()
    assert frame.equals(before)
    assert complete(table).equals(table)


def test_may_train_is_false_when_in_doubt():
    answers = complete(pd.DataFrame({"headline": "a", "may_train": ["WAHR", "False", None, 1.0, "nein"]}))
    assert answers["may_train"].tolist() == [True, False, False, True, False]
    assert not complete(pd.DataFrame({"headline": ["a"], "fetched_at": ["2026-01-01"]}))["may_train"].any()
    with pytest.raises(ShitlibError, match="vielleicht"):
        complete(pd.DataFrame({"headline": ["a"], "may_train": ["vielleicht"]}))


ROWS = st.lists(st.tuples(st.sampled_from([None, "1", "1-2", "2"]), st.sampled_from(["a", "b", None])))


@given(ROWS, ROWS)
def test_ids_are_unique_and_survive_appending(first, more):
    short, long = (complete(pd.DataFrame(r, columns=["id", "headline"]))["id"] for r in (first, first + more))
    assert long.is_unique
    assert long.tolist()[: len(first)] == short.tolist()


def test_funnel_goes_by_position_and_rejects_rows_as_they_came():
    funnel = Funnel(pd.DataFrame({"headline": ["a", "b", "c"]}, index=[0, 0, 1]))
    funnel.change("upper", headline=["A", "B", "c"])
    funnel.drop("second", [False, True, False])
    outcome = funnel.outcome()
    assert outcome.rows["headline"].to_dict() == {0: "A", 1: "c"}
    assert outcome.rejected.to_numpy().tolist() == [["b", "second"]]
    assert outcome.funnel.to_numpy().tolist() == [["upper", 3, 2, 0], ["second", 3, 0, 1]]
