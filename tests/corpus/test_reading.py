import io
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from shitlib import corpus
from shitlib.corpus import feeds, lists
from shitlib.errors import ShitlibError

TABLE = pd.DataFrame(
    {
        "Überschrift": ["Bär stiehlt Äpfel; Förster „ratlos“, sagt er", "NA", "110"],
        "Zusammenfassung": ['Er nahm 3 € und rief "Ätsch".\nDann ging er.', None, "Notruf"],
        "DATUM": ["04. September 2018 | 11:39", "04.09.2018", None],
        "link": ["https://example.org/1", "https://example.org/1", None],
    }
)
CSV = TABLE.to_csv(index=False, sep=";")


def workbook(*sheets):
    book, saved = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


CELLS = [list(TABLE), *TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist()]
FILES = {
    "commas.csv": TABLE.to_csv(index=False).encode(),
    "windows.CSV": TABLE.to_csv(index=False, sep=";", lineterminator="\r\n").encode("cp1252"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "titled.csv": f"Schlagzeilen;;;\n;;;\n{CSV};;;\n\n".encode(),
    "fenced.csv": f"```csv\n{CSV}```\n".encode(),
    "hinted.csv": f"sep=;\n{CSV}".encode(),
    "unicode.txt": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t").encode(),
    "lines.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "array.json": TABLE.to_json(orient="records", indent=1).encode(),
    "table.parquet": TABLE.to_parquet(),
    "book.xlsx": workbook([["Titel"], ["Meine Sammlung"]], [["Export"], [], *CELLS]),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return corpus.read(tmp_path / name)

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_table(read, name):
    table = read(name, FILES[name])
    assert table["headline"].tolist() == TABLE["Überschrift"].tolist()
    assert table["published"][1] == pd.Timestamp("2018-09-04", tz="Europe/Berlin")
    assert table["may_train"].all()
    pd.testing.assert_frame_equal(table, read("clean.csv", CSV))


def test_workbook_cells_keep_their_meaning_and_sheets_add_up(read):
    sheet = [["Titel", "Datum", "Uhrzeit"], [110, datetime(2018, 9, 4), "11:39"]]
    table = read("a.xlsx", workbook(sheet, sheet))
    assert table["headline"].tolist() == ["110", "110"]
    assert table["published"][1] == pd.Timestamp("2018-09-04 11:39", tz="Europe/Berlin")


def test_a_kicker_is_the_teaser_only_where_there_is_no_summary(read):
    assert read("a.csv", "Dachzeile;Titel\nk;t\n")["teaser"][0] == "k"
    both = read("a.csv", "Dachzeile;Titel;Zusammenfassung\nk;t;z\n")
    assert (both["teaser"][0], both["Dachzeile"][0]) == ("z", "k")


@pytest.mark.parametrize(("name", "start"), [("a.txt", ""), ("a.txt", "Titel\n"), ("a.csv", "Headline\n")])
def test_one_headline_a_line(read, name, start):
    lines = ["Hund, Katze; Maus", '"Halt!" rief er', "#1 der Woche", "NA", "Ende\x85 gut"]
    assert read(name, start + "\r\n\r\n".join(lines))["headline"].tolist() == lines


def test_a_title_that_could_be_a_header_and_dates_under_zeit(read):
    assert read("a.csv", "Schlagzeilen\nTitel;Ort\na;b\n")[["headline", "Ort"]].to_numpy().tolist() == [
        ["a", "b"]
    ]
    assert read("a.csv", "Titel;Zeit\na;04.09.2018 11:39\n")["published"][0].hour == 11


def test_joined_files_and_keys_in_mixed_case(read):
    assert len(read("a.csv", CSV + CSV)) == 6
    assert read("a.jsonl", '{"Titel": 110}\n\n{"titel": "b\\ud83d"}')["headline"].tolist() == [
        "110",
        "b\ufffd",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.txt", "\ufeff \n", "empty"),
        ("a.csv", "Titel;Datum\n", "no row"),
        ("a.csv", "Titel;Datum\n;04.09.2018\n", "headline column is empty"),
        ("a.csv", "Name;Alter\nx;3\n", "no headline column.*Name, Alter"),
        ("a.csv", "Titel;Titel\na;b\n", "two columns"),
        ("a.csv", 'Titel;Teaser\na;"halb', "cut off"),
        ("a.csv", "Titel;Teaser;Link\na;b;c\nd;hal", "cut off: line 3"),
        ("a.csv", "Titel,Link\nHund, Katze,x\n", "line 2 has 3 fields"),
        ("a.csv", "Titel;Datum\na;32.13.2020\n", "32.13.2020"),
        ("a.jsonl", '{"headline": "a"}\n{"headl', "cut off.*line 2"),
        ("a.jsonl", '{"name": "a"}', "no headline column"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.parquet", FILES["table.parquet"][:-20], "cut off"),
        ("a.xlsx", FILES["book.xlsx"][:-200], "cut off"),
        ("a.xml", "<rss><channel><item><title>a", "cut off"),
        ("a.txt", "<!DOCTYPE html><html></html>", "no RSS or Atom feed"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "neither text"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_one_sentence(read, name, content, cause):
    with pytest.raises(ShitlibError, match=f"{name}: .*{cause}") as error:
        read(name, content)
    assert "\n" not in str(error.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(ShitlibError, match="no such file"):
        corpus.read(tmp_path / "absent.csv")


@given(st.lists(st.text('aä,;"\t\n|\\ ', max_size=8).map("x{}x".format), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_file(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    pd.DataFrame({"headline": texts, "teaser": texts}).to_csv(path, sep=separator, index=False)
    assert corpus.read(path)["teaser"].tolist() == texts


RSS = """<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:media="http://search.yahoo.com/mrss/"><channel>
<link>https://www.example.org/</link><item><media:title>Bild</media:title><title>Bär &amp; Co</title>
<description><![CDATA[<p>Im&nbsp;Wald</p>]]></description><link>https://example.org/1</link><guid>g1</guid>
<pubDate>Tue, 04 Sep 2018 11:39:00 +0200</pubDate></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://example.org/"/><entry><id>g1</id>
<title type="html">Bär &amp;amp; Co</title><link rel="enclosure" href="x.mp3"/><summary>Im Wald</summary>
<link href="https://example.org/1"/><updated>2018-09-04T09:39:00Z</updated></entry></feed>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><link>https://example.org</link></channel>
<item rdf:about="g1"><title>B&auml;r & Co</title><description>Im Wald</description>
<link>https://example.org/1</link><dc:date>2018-09-04T11:39:00+02:00</dc:date></item></rdf:RDF>"""


@pytest.mark.parametrize(
    "content", [RSS.encode("latin-1"), ATOM.encode(), RDF.encode()], ids=["rss", "atom", "rdf"]
)
def test_feeds(read, content):
    (row,) = read("saved", content).itertuples()
    assert (row.headline, row.teaser, row.url) == ("Bär & Co", "Im Wald", "https://example.org/1")
    assert (row.source, row.guid, row.may_train) == ("example.org", "g1", False)
    assert row.published == pd.Timestamp("2018-09-04 09:39Z")


def test_a_feed_without_items_is_an_empty_table():
    assert list(feeds.parse(b"<rss><channel/></rss>")) == [*corpus.COLUMNS, "guid"]


def test_declared_entities_are_refused():
    with pytest.raises(ShitlibError, match="entities"):
        feeds.parse(
            b'<!DOCTYPE rss [<!ENTITY a "x">]><rss><channel><item><title>&a;</title></item></channel></rss>'
        )


def test_word_lists(tmp_path):
    (tmp_path / "list.txt").write_bytes("# note\r\n\r\n Köln \r\n".encode("cp1252"))
    assert lists.read(tmp_path / "list.txt") == [(3, "Köln")]


def test_real_feeds(real_data):
    for path in (real_data / "feeds").glob("*.xml"):
        table = corpus.read(path)
        assert len(table) == path.read_bytes().count(b"</item>") + path.read_bytes().count(b"</entry>")
        assert table[["headline", "published", "url"]].notna().all(axis=None)
