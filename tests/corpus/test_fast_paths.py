"""Where Arrow reads a file, it gives what the forgiving readers give."""

import csv
import io
import json
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from shitlib.corpus import dates, delimited, reading

CELLS = st.text('aä,;\t" \r\n\ufeff😀', max_size=5)
VALUES = CELLS | st.sampled_from(
    [None, True, 7, 2**53 + 1, 2**70, 1.5, ["a"], "\ud83d", "\ude00", "2024-01-02"]
)


def by_arrow(text, separator):
    batches = delimited.columns(text, 0, separator, 2)
    return [[cell.strip(" ") for cell in row.values()] for batch in batches for row in batch.to_pylist()]


def by_python(text, separator):
    return [[cell.strip(" ") for cell in row] for row in delimited.rows(text, 0, separator, 2)]


def filled(rows):
    return [row for row in rows if any(row)]


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12), st.sampled_from(delimited.SEPARATORS))
def test_arrow_reads_what_a_program_wrote_wherever_its_blocks_end(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("headline", "teaser"), *rows])
    with patch.object(delimited, "BLOCK", 50):
        assert filled(by_arrow(file.getvalue(), separator)) == filled(by_python(file.getvalue(), separator))


@settings(max_examples=150)
@given(st.lists(st.tuples(CELLS, CELLS).map(",".join), max_size=3).map("\n".join))
@example('a,"cut off')
@example('"Zitat" sagt er,b')
@example('a, "b"')
@example("a,b\n" * 20 + ',"\0ä"""\r\n')
@example('\ufeff"a",b')
def test_arrow_refuses_or_agrees_on_anything_else(body):
    try:
        found = by_arrow(f"headline,teaser\n{body}", ",")
    except pa.ArrowInvalid:
        return
    assert filled(found) == filled(by_python(f"headline,teaser\n{body}", ","))


@settings(max_examples=100)
@given(
    st.lists(st.dictionaries(st.sampled_from(["headline", "id"]), VALUES) | VALUES, min_size=1, max_size=3)
)
@example([{"id": 1, "headline": None}, {"id": 2**53 + 1}, {"headline": "a"}])
@example([{"headline": "a"}, None, {"headline": "\ude00"}])
def test_uniform_json_lines_are_refused_or_agree(records):
    text = "".join(f"{json.dumps(record)}\n" for record in records)
    try:
        found = reading._uniform_lines(text)
    except ValueError:
        return
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(reading._any_json(text)))


def test_a_null_at_the_start_of_a_block_is_kept_from_arrow(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 24)
    text = '{"headline": "1234567"}\nnull' + " " * 19 + '\n{"headline": "Kuh"}\n'
    assert reading._json(text)["headline"].fillna("").tolist() == ["1234567", "", "Kuh"]


def test_usual_json_lines_go_to_arrow():
    found = reading._uniform_lines('{"id": 1, "may_train": true, "teaser": null}\n{"teaser": "Kuh"}\n')
    assert pd.DataFrame(found).fillna("").to_numpy().tolist() == [["1", "True", ""], ["", "", "Kuh"]]


@pytest.mark.parametrize(
    "odd", ["2024-03-31 02:30", "2024-10-27T02:30:00.25", "2023-02-29", "2024-01-01 24:00", None]
)
def test_plain_dates_are_read_like_any_others(odd):
    column = pd.Series(["2024-01-02", odd, "1999-12-31 23:59:59"], index=[7, 3, 5], dtype="str")
    pd.testing.assert_series_equal(dates.parse_dates(column), dates.parse_dates(column.astype(object)))
