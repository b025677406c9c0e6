"""One dump: its formats, its history, and which changes count."""

import bz2
import gzip
import lzma
import tracemalloc
from collections import Counter

import pandas as pd
import py7zr
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import corrections
from shitlib.corrections import comparing, judging, mining, wikitext
from shitlib.corrections import dumps as reader
from shitlib.errors import ShitlibError
from shitlib.sample import wiki

WRONG, RIGHT = "Der Verein wurde im Sommer gegrünet.", "Der Verein wurde im Sommer gegründet."
OTHER = "Er hat heute viele Mitglieder."


def pairs(path):
    return list(corrections.mine(path).itertuples(index=False, name=None))


def verdicts(before, after, language="de", comment=""):
    changes = comparing.changes(comparing.lines(before), comparing.lines(after))
    return [judging.judge(old, new, judging.Edit(language, comment, after)) for old, new in changes]


def seven_zip(content, path):
    with py7zr.SevenZipFile(path, "w") as archive:
        archive.writestr(content, "dump.xml")
    return path.read_bytes()


PACKERS = {
    "xml": lambda content, _: content,
    "bz2": lambda content, _: bz2.compress(content),
    "multistream": lambda content, _: b"".join(map(bz2.compress, content.splitlines(keepends=True))),
    "gz": lambda content, _: gzip.compress(content),
    "xz": lambda content, _: lzma.compress(content),
    "7z": seven_zip,
    "utf-16": lambda content, _: content.decode().encode("utf-16"),
    "bom and crlf": lambda content, _: content.decode().replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("packing", PACKERS)
def test_the_content_tells_the_compression(dumps, tmp_path, packing):
    path = tmp_path / "dump"
    path.write_bytes(PACKERS[packing](dumps.xml(dumps.page("A & B", WRONG, RIGHT)), path))
    assert pairs(path) == [("A & B", WRONG, RIGHT)]


@pytest.mark.parametrize("minor", range(3, 12))
def test_only_articles_count_in_every_schema(dumps, minor):
    titles = {"Verein": 0, "Diskussion:Verein": 1, "Werkstatt:Verein": 100, "Verein: ein Film": 0}
    pages = [dumps.page(title, WRONG, RIGHT, ns=ns if minor >= 6 else None) for title, ns in titles.items()]
    found = corrections.mine(dumps.write(*pages, schema=f"0.{minor}"))
    assert found["title"].tolist() == ["Verein", "Verein: ein Film"]


def test_details_name_the_revision_and_the_wiki(dumps):
    found = corrections.mine(dumps.write(dumps.page("Verein", WRONG, RIGHT)), details=True)
    assert found.iloc[0].tolist() == ["Verein", WRONG, RIGHT, "spelling", 2, "testwiki", "unknown"]


HISTORIES = {
    "reverted": ([WRONG, RIGHT, WRONG], 0),
    "a revert": ([RIGHT, WRONG, RIGHT], 0),
    "reverted much later": ([WRONG, RIGHT, *(f"{RIGHT}\n{n}" for n in range(40)), WRONG], 0),
    "undone by hand": ([WRONG, RIGHT, f"{WRONG}\n{OTHER}"], 0),
    "vandalism mended by hand": ([RIGHT, WRONG, f"{RIGHT}\n{OTHER}"], 0),
    "called a revert": ([WRONG, (RIGHT, "Änderung 5 von X rückgängig gemacht")], 0),
    "removed by a revert": ([WRONG, RIGHT, (OTHER, "rv")], 0),
    "a section on reverts": ([WRONG, (RIGHT, "/* Vandalismus */")], 1),
    "beside abuse": ([WRONG, f"{RIGHT}\nihr seid alle scheiße"], 0),
    "before a blanking": ([WRONG, RIGHT, '<text bytes="0"/>', RIGHT], 1),
    "after a revert": ([WRONG, "lol", WRONG, RIGHT], 1),
    "across a deleted revision": ([WRONG, '<text deleted="deleted"/>', RIGHT], 1),
    "before a null edit": ([WRONG, RIGHT, RIGHT], 1),
    "twice on one page": ([WRONG, RIGHT, f"{RIGHT}\n{WRONG} {OTHER}", f"* {RIGHT} {OTHER}"], 1),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_histories(dumps, name):
    revisions, count = HISTORIES[name]
    assert pairs(dumps.write(dumps.page("Verein", *revisions))) == [("Verein", WRONG, RIGHT)] * count


def test_a_page_may_come_in_several_elements(dumps):
    first, second, third = (
        dumps.page("Verein", text, first=n) for n, text in enumerate([WRONG, RIGHT, WRONG])
    )
    assert len(pairs(dumps.write(first, second))) == 1
    assert not pairs(dumps.write(first, second, third))
    assert not pairs(dumps.write(first, dumps.page("Club", RIGHT, first=5)))


def test_revisions_out_of_order_are_not_compared(dumps):
    assert not pairs(dumps.write(dumps.page("Verein", WRONG, first=9), dumps.page("Verein", RIGHT, first=1)))


CHANGES = """
spelling     Das Haus steht seit [Jahrhudnerten>Jahrhunderten] leer.
spelling     Er sagte, [das>dass] er morgen kommt.
spelling     Sie wusste, [daß>dass] es regnen würde.
spelling     Die [Bruecke>Brücke] führt über den Fluss.
spelling     Der [Kaffemaschinenhersteller>Kaffeemaschinenhersteller] ging bald pleite.
grammar      Sie fährt mit [den>dem] Zug nach Hause.
grammar      Er kaufte [ein>einen] großen Hund.
grammar      Die Kinder [spielt>spielen] gern im Garten.
grammar      Das ist [ein ein>ein] altes Haus.
case         Wir gehen in die [schule>Schule] am Markt.
spacing      Das Haus ist [garnicht>gar nicht] so alt.
spacing      Sie steckt das Kabel in den [USB Anschluss>USB-Anschluss] am Gerät.
punctuation  Ich [glaube>glaube,] dass es regnet.
numbers      Die Kirche wurde [1871>1872] gebaut.
numbers      Das Fest findet im [Juni>Juli] statt.
numbers      Der Turm hat [dreizehn>vierzehn] kleine Fenster.
numbers      Der See ist [3,5>35] Meter tief und sehr kalt.
names        Die Firma gehört Frau [Meier>Meyer] aus dem Dorf.
names        Der Zug fährt nach [Homburg>Hamburg] und zurück.
names        Wir legen alles auf [Github>GitHub] für euch ab.
wording      Im Garten steht ein kleines [Haus>Maus] aus Holz.
wording      Der Verein [ist>war] sehr beliebt im Dorf.
wording      Der Verein hat [eine>keine] eigene Halle.
wording      Die Regel ist [gültig>ungültig] und gilt überall.
wording      Das Haus ist [sehr>sehr sehr] alt und steht leer.
unverified   Der Verein wurde im Sommer [gegründet>gegrünet].
unverified   Sie wusste, [dass>daß] es regnen würde.
unverified   Ich [glaube,>glaube] dass es regnet.
vandalism    Wir wollen das Loch morgen [flicken>ficken].
taste        Er nannte es ["schön">„schön“] und ging nach Hause.
taste        Das Haus steht am Ende der [Straße>Straße.]
""".strip().splitlines()


@pytest.mark.parametrize("line", CHANGES)
def test_what_counts_as_a_correction(line):
    verdict, sentence = line.split(maxsplit=1)
    start, _, rest = sentence.partition("[")
    change, _, end = rest.partition("]")
    assert verdicts(*(start + side + end for side in change.split(">"))) == [verdict]


@pytest.mark.parametrize(
    ("before", "after", "language", "verdict"),
    [
        ("They recieve a letter every day.", "They receive a letter every day.", "en", "spelling"),
        ("They recieve a letter every day.", "They receive a letter every day.", "de", "spelling"),
        ("The book was written by John Smyth.", "The book was written by John Smith.", "en", "names"),
        ("La maison est très anciene ici.", "La maison est très ancienne ici.", "fr", "spelling"),
        (WRONG, RIGHT, "en", "spelling"),
        ("Kuvo zelipa hafanu mirokku tesh.", "Kuvo zelipa håfanu mirokku tesh.", "xx", "spelling"),
        ("Kuvo zelipa hafanu mirokku tesh.", "Kuvo zelipa hafano mirokku tesh.", "xx", "unverified"),
    ],
)
def test_other_languages(before, after, language, verdict):
    assert verdicts(before, after, language) == [verdict]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Der [[Club|Verein]] wurde im '''[[Sommer]]''' @.<ref name=a>Chronik,\nS. 3</ref>", ["spelling"]),
        (
            "[[Datei:A.jpg|mini|Ein [[Bild]]]]Der Verein wurde&nbsp;im Sommer @.{{Beleg|a={{b}}}}",
            ["spelling"],
        ),
        ('{|\n| style="x" | Der Verein wurde im Sommer @. || 3\n|}', ["spelling"]),
        ("Der Verein wurde im Sommer [[Gründung|@]].", ["links"]),
        ("Der Verein wurde im Sommer [https://example.org @].", ["links"]),
        ("Der Verein wurde am {{Datum|1}} im Sommer @.", ["markup"]),
        ("Der Verein wurde im Sommer]] @.", ["markup"]),
        ("<pre>\nDer Verein wurde im Sommer @.\n</pre>", []),
        ("<!--\nDer Verein wurde im Sommer @.\n-->", []),
        ("== Der Verein wurde im Sommer @ ==", []),
    ],
)
def test_markup(template, expected):
    before, after = template.replace("@", "gegrünet"), template.replace("@", "gegründet")
    assert verdicts(before, after) == expected
    if expected == ["spelling"]:
        assert RIGHT in comparing.sentences_in(list(comparing.lines(after)))


PIECES = [
    "[[",
    "]]",
    "{{",
    "}}",
    "|",
    "<ref>",
    "</ref>",
    "''",
    "\n",
    "* ",
    "Haus ",
    "der ",
    "ein",
    ". ",
    ", ",
    "1",
]


@given(*[st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)] * 3)
def test_any_text_gets_a_verdict_and_no_markup_passes(around, one, other):
    before, after = (f"{around}Der alte Verein wurde im Sommer {piece} gegründet." for piece in (one, other))
    for old, new in comparing.changes(comparing.lines(before), comparing.lines(after)):
        verdict = judging.judge(old, new, judging.Edit("de", "", after))
        assert verdict in (*corrections.KINDS, *corrections.REASONS)
        assert verdict in corrections.REASONS or not set(old.text + new.text) & {*"[]{}|<>", wikitext.HOLE}


def test_the_invented_history_yields_its_corrections_and_nothing_else(wiki_parts):
    outcome = corrections.sift(*wiki_parts)
    planted = wiki.planted(24)
    found = outcome.rows.merge(planted, "left", on=["title", "before", "after"], suffixes=("_found", ""))
    assert set(found["kind"]) == {"correction"}
    assert len(found) > 0.95 * (planted["kind"] == "correction").sum()
    assert {"reverted", "markup", "numbers", "links", "names", "wording"} <= set(outcome.rejected["reason"])
    assert outcome.funnel["rows_in"].iloc[0] == len(outcome.rows) + len(outcome.rejected)


@pytest.mark.parametrize("packing", ["xml", "multistream", "gz"])
def test_a_truncated_dump_is_an_error_that_keeps_its_pairs(dumps, tmp_path, packing):
    whole = PACKERS[packing](dumps.xml(*(dumps.page(f"Verein {n}", WRONG, RIGHT) for n in range(200))), None)
    (path := tmp_path / "cut").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(corrections.BrokenDump, match="cut off") as caught:
        corrections.mine(path)
    assert 50 < len(caught.value.pairs) < 200


def test_unusable_files_get_one_sentence(dumps, tmp_path, monkeypatch):
    whole = dumps.xml(dumps.page("Verein", WRONG, RIGHT))
    cases = [
        (b"", "empty"),
        (b"<html><body>404</body></html>", "not a MediaWiki"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]>' + whole, "not a MediaWiki"),
        (whole.replace(b"</title>", b"</titel>"), "damaged in line 3"),
        (bz2.compress(whole)[:-40], "cut off"),
        (seven_zip(whole, tmp_path / "a.7z")[:-20], "cut off"),
        (dumps.xml(dumps.page("Verein", '<text id="5" bytes="37"/>')), "stub"),
        (dumps.xml(dumps.page("Verein", "a" * 2**21)), "more than 1 MB"),
    ]
    monkeypatch.setattr(reader, "LARGEST_REVISION", 2**20)
    for content, message in cases:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(ShitlibError, match=message):
            corrections.mine(tmp_path / "bad")
    with pytest.raises(ShitlibError, match="no such file"):
        corrections.mine(tmp_path / "absent.xml")


def test_a_long_history_leaves_nothing_behind(dumps):
    def peak(count):
        texts = (f"Der Verein hat nun {n} Mitglieder.\n{OTHER * 20}" for n in range(count))
        path = dumps.write(dumps.page("Verein", *texts))
        tracemalloc.start()
        changes = sum(1 for _ in mining.changes(path, Counter()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert changes == count - 1
        return most

    assert peak(4000) < 1.2 * peak(1000)
    # lxml's own memory is not traced, so count the elements that it still holds.
    elements = reader._elements
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            reader, "_elements", lambda *a: (seen.append(e.getparent().index(e)) or e for e in elements(*a))
        )
        assert sum(1 for _ in reader.revisions(dumps.folder / "dump.xml")) == 1000
    assert max(seen) < 5


def test_real_dumps(real_data):
    folder = real_data / "corrections" / "history"
    names = [
        "aawiki-20260101-pages-meta-history.xml.7z",
        "enwiki-20140102.tiny.xml.gz",
        "enwiki-sample.xml.bz2",
    ]
    found = pd.concat([corrections.mine(folder / name) for name in [*names, "de-raumzeitlabor-a.xml.bz2"]])
    assert len(found) > 150
    assert (found["before"] != found["after"]).all()
