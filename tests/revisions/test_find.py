import pandas as pd
import pytest

from shitlib import duplicates, revisions
from shitlib.errors import ShitlibError
from shitlib.plots import revisions as plots
from shitlib.sample import outlets

OLD, NEW = "Esel blockiert Kreisel", "Esel blockiert zwei Stunden lang Kreisel"
URL = "https://zeitung.example/esel"


def polls(*titles, **columns):
    """One item in hourly polls."""
    times = pd.date_range("2025-03-03", periods=len(titles), freq="h")
    return pd.DataFrame({"source": "zeitung", "url": URL, "fetched_at": times, "headline": titles} | columns)


def test_a_revision_with_all_its_fields():
    (row,) = revisions.find(polls(OLD, OLD, "Esel im Kreisel", None, NEW)).to_dict("records")
    expected = {
        "source": "zeitung",
        "url": URL,
        "first": OLD,
        "last": NEW,
        "kind": "erweiterung",
        "versions": 3,
    }
    expected |= {
        "added": ["zwei", "Stunden", "lang"],
        "removed": [],
        "numbers_changed": True,
        "running": False,
    }
    expected |= {"title_changed": True, "teaser_changed": False, "url_changed": False}
    assert {name: row[name] for name in expected} == expected


def test_versions_say_since_when_in_any_order_of_rows():
    found = revisions.versions(polls(OLD, OLD, NEW, OLD)[::-1].set_axis([0] * 4))
    assert found["text"].tolist() == [OLD, NEW, OLD]
    assert found["since"].dt.hour.tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    ("columns", "url_changed"),
    [
        ({"url": [f"{URL}?utm_source=rss&wt_mc=x#ref=rss", "http://www.zeitung.example/esel/"]}, False),
        ({"url": [f"{URL}-im-kreisel-4711081.html", f"{URL}-steht-lange-4711081.html"]}, True),
        ({"url": [f"{URL}/!5512345/", "https://zeitung.example/stau/!5512345/"]}, True),
        ({"url": [URL, f"{URL}-neu"], "guid": "meldung-1"}, True),
        ({"url": None, "guid": "meldung-1"}, False),
        ({"guid": ["meldung-1", None]}, False),
        ({"url": [URL, f"{URL}-neu"], "published": "2025-03-02", "teaser": "Ein längerer Text. " * 3}, True),
    ],
)
def test_an_item_is_recognised(columns, url_changed):
    assert revisions.find(polls(OLD, NEW, **columns))["url_changed"].tolist() == [url_changed]


@pytest.mark.parametrize(
    "columns",
    [
        {"url": [f"{URL}?id=1", f"{URL}?id=2"]},
        {"url": [f"{URL}-100.html", "https://zeitung.example/stau-100.html"]},
        {"url": [f"{URL}-20250303", "https://zeitung.example/stau-20250303"]},
        {"url": None},
        {"source": ["zeitung", "funk"]},
    ],
)
def test_other_items_are_not_mistaken_for_it(columns):
    assert revisions.find(polls(OLD, NEW, **columns)).empty


def test_a_url_that_several_items_share_joins_none():
    seen = pd.concat(
        [
            polls(OLD, guid="1"),
            polls("Freibad öffnet", "Freibad öffnet", guid="2"),
            polls(None, NEW, guid="3"),
        ]
    )
    assert revisions.find(seen).empty


def test_a_feed_whose_items_all_link_to_its_home_page_shows_no_edits():
    seen = pd.concat(polls(f"Meldung {number}", f"Meldung {number + 1}") for number in range(10))
    assert revisions.find(seen).empty


@pytest.mark.parametrize(
    "seen",
    [
        polls(OLD, f"SZ Plus{OLD}", OLD),
        polls(NEW, "Esel blockiert zwei …", NEW),
        polls(OLD, NEW, OLD, NEW, OLD),
        pd.concat([polls(OLD, OLD, category="start"), polls(NEW, NEW, category="region")]),
        pd.concat([polls(OLD, category="start"), polls(None, NEW, category="region")]),
        pd.concat([polls(OLD, OLD, OLD), polls(NEW, NEW)]),
        pd.concat([polls(OLD, NEW, OLD, category="start"), polls(OLD, OLD, OLD, category="region")]),
    ],
    ids=["badge", "cut", "alternating", "two pages", "moved page", "twice on a page", "top slot"],
)
def test_what_only_looks_like_an_edit(seen):
    assert revisions.find(seen).empty


@pytest.mark.parametrize("other", [["Stau am Morgen"] * 3, [OLD, OLD, NEW], [OLD, NEW, NEW]])
def test_an_edit_counts_once_whatever_another_page_shows(other):
    seen = pd.concat([polls(OLD, NEW, NEW, category="start"), polls(*other, category="region")])
    assert revisions.find(seen)[["first", "last", "versions"]].to_numpy().tolist() == [[OLD, NEW, 2]]


@pytest.mark.parametrize(
    ("titles", "sign"),
    [
        (["++ Wahl: Lokale sind geöffnet ++", "++ Wahl: Erste Zahlen liegen vor ++"], "ticker"),
        (["Liveblog: Lokale sind geöffnet", "Liveblog: Erste Zahlen liegen vor"], "ticker"),
        (["Bahnstreik: Züge stehen still", "Bahnstreik: Gespräche beginnen am Abend"], "rubric"),
        (["Flut: Pegel klettert", "Flut: Deich hält", "Flut: Aufräumen beginnt"], "rubric"),
        (["54,4 Prozent am Nachmittag: Viele wählen", "Schon 65,3 Prozent – Rekord in Sicht"], "figures"),
        (["Sturm: 3 Verletzte", "Sturm: 5 Verletzte", "Sturm: 9 Verletzte"], "figures"),
        (["Bad kostet 30 Euro", "Bad kostet 3 Euro"], None),
        (["Garten: Zeit für Tulpen", "Garten: Was jetzt in die Erde muss"], None),
        (["+++ Eil +++ Brücke gesperrt", "Brücke nach Riss gesperrt"], None),
        (["Sticker verboten", "Sticker bald verboten"], None),
    ],
)
def test_running_updates(titles, sign):
    (row,) = revisions.find(polls(*titles)).fillna({"running_sign": ""}).itertuples()
    assert (row.running_sign or None, row.running, row.ticker) == (sign, sign is not None, sign == "ticker")


def test_all_that_was_planted_is_found_and_nothing_else():
    seen, planted = outlets.sightings(), outlets.planted().set_index("url")
    found = revisions.find(seen).set_index("url")
    untitled = found["teaser_changed"].map({True: "teaser", False: "slug"})
    expected = planted["change"][~planted["change"].isin(["badge", "two pages"])].dropna()
    assert found["running_sign"].fillna(found["kind"]).fillna(untitled).to_dict() == expected.to_dict()
    rates = revisions.rates(seen)
    assert rates["items"].to_dict() == planted["source"].value_counts().to_dict()
    assert rates["revised"].sum() == expected.isin(revisions.KINDS).sum()
    assert rates["running"].sum() == expected.isin(["ticker", "figures"]).sum()
    assert ((rates["low"] < rates["share"]) & (rates["share"] < rates["high"])).all()


def test_a_result_carries_only_its_own_version():
    assert revisions.find(duplicates.group(polls(OLD, NEW))).attrs == {"revisions": revisions.VERSION}


def test_no_sightings_give_empty_results():
    found, rates = revisions.find(polls()), revisions.rates(polls())
    assert found.empty and rates.empty and revisions.versions(polls()).empty
    assert plots.kinds(found).axes and plots.rates(rates).axes


@pytest.mark.parametrize("column", ["fetched_at", "url", "headline"])
def test_a_missing_column_is_named(column):
    with pytest.raises(ShitlibError, match=column):
        revisions.find(polls(OLD).drop(columns=column))


def test_a_title_stays_text_in_a_diff():
    page = plots.diffs(revisions.find(polls("Esel <b>läuft</b>", "Esel <script>steht"))).data
    assert "&lt;script&gt;steht</ins>" in page
    assert "<b>" not in page
