import hashlib
import html
import re
import unicodedata

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import sample
from shitlib.corpus.table import COLUMNS, complete
from shitlib.errors import ShitlibError
from shitlib.sample import dirt, stories


@pytest.fixture(scope="module")
def releases():
    return sample.releases()


@pytest.fixture(scope="module")
def planted():
    return sample.planted()


def cells(releases, marks):
    columns = {name: releases[name].tolist() for name in ("headline", "teaser")}
    return [columns[column][row] for row, column in zip(marks["row"], marks["column"], strict=True)]


def test_it_is_a_complete_table_that_says_it_is_invented(releases):
    assert list(releases) == [*COLUMNS, "place"]
    pd.testing.assert_frame_equal(complete(releases), releases)
    assert len(releases) == releases["id"].nunique() == releases["url"].nunique() == 20_000
    assert releases["url"].str.startswith("https://polizei.example/").all()
    assert releases["source"].str.contains("invented").all()
    assert releases["published"].is_monotonic_increasing
    assert releases["published"].dt.year.unique().tolist() == list(range(2015, 2026))


def test_it_is_the_same_everywhere(releases):
    """The notebooks' committed outputs rest on this very text; after changing it, rebuild them."""
    content = "\n".join(releases["published"].astype(str) + releases["headline"] + releases["teaser"])
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == "61b6a2789b165c69"


def test_another_seed_gives_other_releases():
    assert (sample.releases(300, seed=1)["teaser"] != sample.releases(300, seed=2)["teaser"]).mean() > 0.95


def test_changing_a_result_does_not_change_the_next():
    first = sample.releases(50)
    first.loc[0, "headline"] = "geändert"
    assert sample.releases(50).loc[0, "headline"] != "geändert"


def test_every_kind_is_planted(planted):
    faults = {fault["kind"] for fault in stories.material("dirt.toml")["faults"]}
    names = {dirt.KINDS.get(kind, kind) for kind in dirt.PERSONAL + dirt.PLACES}
    counts = planted["kind"].value_counts()
    assert set(counts.index) == faults | names | set(dirt.COPIES) | {"language"}
    assert counts.min() >= 20


def test_a_fault_is_the_only_one_of_its_row_and_changes_it(releases, planted):
    faults = planted.dropna(subset="clean")
    assert faults["row"].is_unique
    assert (faults["clean"] != cells(releases, faults)).all()


@pytest.mark.parametrize(
    ("kind", "undo"),
    [
        ("entity", html.unescape),
        ("numeric_entity", html.unescape),
        ("double_entity", lambda text: html.unescape(html.unescape(text))),
        ("decomposed", lambda text: unicodedata.normalize("NFC", text)),
    ],
)
def test_undoing_a_fault_gives_the_clean_text(releases, planted, kind, undo):
    faults = planted[planted["kind"] == kind]
    assert list(map(undo, cells(releases, faults))) == faults["clean"].tolist()


def test_copies_follow_and_resemble_their_originals(releases, planted):
    for copy in planted.dropna(subset="original").itertuples():
        texts = releases.loc[[copy.original, copy.row], ["headline", "teaser"]]
        assert copy.original < copy.row
        assert texts["teaser"].nunique() == 1
        assert texts["headline"].nunique() == (1 if copy.kind == "exact_duplicate" else 2)
        if copy.kind == "near_duplicate":
            words = [re.findall(r"\w+", headline) for headline in texts["headline"]]
            old, new = (set(zip(w, w[1:], w[2:], strict=False)) for w in words)
            assert len(old & new) / len(old | new) >= 0.8


@pytest.mark.parametrize(
    ("kind", "anywhere", "allowed"),
    [
        ("email", r"\S+@[\w.]+\w", r".*@(polizei\.example|example\.(org|com))"),
        (
            "phone",
            r"\b\d{3,4}[ /]\d{4}-?\d{3,4}\b",
            r"(0221[ /]|\+49 221 )4710-?\d{3}|0(30 23125|40 66969|69 90009|89 99998)\d{3}",
        ),
        ("plate", r"\b[A-Z]{1,3}-[A-Z]{2} \d{3}\b", r".*"),
    ],
)
def test_contacts_and_plates_are_all_listed_and_reach_nobody(releases, planted, kind, anywhere, allowed):
    listed = planted[planted["kind"] == kind]
    found = (releases["headline"] + " " + releases["teaser"]).str.contains(anywhere)
    assert set(releases.index[found]) == set(listed["row"])
    assert listed["value"].str.fullmatch(allowed).all()


def test_a_town_is_listed_only_where_it_is_one():
    texts = ["Essen: Kiosk brennt", "Kiosk in Essen brennt", "Das Essen brennt", "Essener Kiosk brennt"]
    assert [bool(dirt._as_town("Essen").search(text)) for text in texts] == [True, True, False, False]


def test_unspoilt_rows_show_no_seams(releases, planted):
    clean = releases.drop(planted.dropna(subset="clean")["row"])
    seams = re.compile(r"[][{}|~^]|::|  | [,.]|\.\.|^[ a-zäöü]| $|[.?!] [a-zäöü]|\((?:e?n)\)|\b(\w+) \1\b")
    assert [text for text in [*clean["headline"], *clean["teaser"]] if seams.search(text)] == []


def test_a_date_in_the_teaser_has_its_weekday_and_precedes_the_release(releases, planted):
    originals = releases.drop(planted.dropna(subset="original")["row"])
    told = originals["teaser"].str.extract(r"(\w+) \((\d\d\.\d\d\.\d{4})\)").dropna()
    dates = pd.to_datetime(told[1], format="%d.%m.%Y")
    assert len(told) > 1_000
    assert (stories.WEEKDAYS[dates.dt.weekday] == told[0]).all()
    assert (dates < releases["published"].dt.tz_localize(None)[told.index]).all()


def test_headline_and_teaser_name_the_same_figures(releases, planted):
    clean = releases.drop(planted[planted["clean"].notna() | planted["original"].notna()]["row"])
    for pattern in (r"(\d,\d) Promille", r"([\d.]+) Euro", r"(leicht|schwer) verletzt"):
        said, told = (clean[name].str.extract(pattern)[0] for name in ("headline", "teaser"))
        both = said.notna() & told.notna()
        assert both.sum() > 100
        assert (said[both] == told[both]).all()


def test_it_is_near_the_real_corpus(releases, real_data):
    real = pd.read_parquet(real_data / "headlines" / "police.parquet").dropna(subset="headline")
    code = r"^POL-\w+: *(?:\d{6} - \d+ *|\(\d+\) *)?"
    ours, theirs = (table["headline"].str.replace(code, "", regex=True) for table in (releases, real))
    assert ours.duplicated().mean() == pytest.approx(theirs.duplicated().mean(), abs=0.04)
    quantiles = [0.05, 0.25, 0.5, 0.75, 0.95]
    for a, b in ((ours, theirs), (releases["teaser"], real["teaser"])):
        lengths = [texts[texts.str.strip() != ""].str.len().quantile(quantiles).tolist() for texts in (a, b)]
        assert lengths[0] == pytest.approx(lengths[1], rel=0.2)


@settings(max_examples=8)
@given(st.integers(0, 600), st.integers(0, 2**32 - 1))
def test_what_is_listed_stands_in_its_row(n, seed):
    releases, planted = sample.releases(n, seed), sample.planted(n, seed)
    marks = planted[planted["kind"] != "language"]
    assert len(releases) == n
    assert planted["id"].tolist() == releases["id"][planted["row"]].tolist()
    assert all(value in cell for value, cell in zip(marks["value"], cells(releases, marks), strict=True))


@pytest.mark.parametrize(("n", "seed"), [(-1, 0), (2.5, 0), ("20", 0), (10**9, 0), (10, -1), (10, None)])
def test_bad_arguments_are_refused(n, seed):
    with pytest.raises(ShitlibError, match="whole number"):
        sample.releases(n, seed)
