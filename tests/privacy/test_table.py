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


LOCAL_NEWS = [
    "Kassel-Weinstock: Gans stoppt Bus",
    "Weinstock: Gans im Hausflur",
    "Gans fährt in Richtung Weinstock",
    "Gans am Weinstock gefangen",
    "Gans lief zur Haltestelle Ölmühle und dann in Richtung Ausgang",
    "Gans fährt in Richtung Ölmühle, Ente in Richtung Ausgang",
    "Gans an der Ölmühle gefangen",
    "Ein Ausgang war versperrt, die Gans stand am Ausgang",
    "Wohnungsbrand: Gans gerettet",
    "Wohnungsbrand: Ente gerettet",
]


def test_places_that_look_like_ordinary_words_are_learnt_from_the_table():
    assert privacy.localities(LOCAL_NEWS) == ["Weinstock", "Ölmühle"]
    text = " ".join(privacy.pseudonymise(pd.DataFrame({"headline": LOCAL_NEWS}), "key").rows["headline"])
    counts = {word: text.count(word) for word in ("Weinstock", "Ölmühle", "Ausgang", "Wohnungsbrand")}
    assert counts == {"Weinstock": 0, "Ölmühle": 0, "Ausgang": 4, "Wohnungsbrand": 2}


@pytest.mark.parametrize(
    ("text", "options", "goes"),
    [
        ("Gans am Weinstock", {}, False),
        ("Gans am Weinstock", {"localities": ["Weinstock"]}, True),
        ("Gans frisst einen Weinstock", {"localities": ["Weinstock"]}, False),
        ("Gans am Weinstock", {"localities": ["Weinstock"], "keep": ["Weinstock"]}, False),
        ("Höchst: Gans stoppt Bus", {"localities": ["Höchst"]}, True),
        ("Höchst seltene Gans stoppt Bus", {"localities": ["Höchst"]}, False),
    ],
)
def test_a_locality_stays_where_it_is_an_ordinary_word(text, options, goes):
    assert any(privacy.spans([text], **options)[0]) == goes


def test_given_the_localities_a_row_depends_only_on_itself_and_the_key(table, monkeypatch):
    table = pd.DataFrame({"headline": [*LOCAL_NEWS, *table["headline"]], "id": list("abcdefghijklm")})
    together = privacy.pseudonymise(table, b"key").rows
    known = privacy.localities(table["headline"])
    alone = [privacy.pseudonymise(table[i : i + 1], "key", localities=known).rows for i in range(len(table))]
    assert_frame_equal(pd.concat(alone), together)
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
