import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import corpus
from shitlib.corpus import blacklist, phrases
from shitlib.errors import ShitlibError


def headlines(texts, **options):
    rows = corpus.clean(pd.DataFrame({"headline": texts}), **options).rows
    return rows["headline"].reindex(range(len(texts))).fillna("").tolist()


def teasers(texts, **options):
    table = pd.DataFrame({"headline": "Gartenzwerg entführt", "teaser": texts})
    return corpus.clean(table, **options).rows["teaser"].fillna("").tolist()


def test_every_line_break_is_a_space():
    breaks = [
        "<br>",
        "<BR/>",
        "<br />\r\n<br />",
        "</br>",
        "< br >",
        '<br class="x">',
        "&lt;br&gt;",
        "\r",
        "\n",
    ]
    breaks += ["&amp;lt;br /&amp;gt;", "\\r\\n", "\\n", "\u2028", "\x85", "\x0b", "_x000D_\n", "&#13;&#10;"]
    assert set(headlines([f"Zwerg{mark}Entführt" for mark in breaks])) == {"Zwerg Entführt"}


def test_dirt_is_repaired():
    dirty = [
        "B&auml;r stiehlt &#196;pfel", "B&amp;amp;auml;r stiehlt &#xC4;pfel",
        "BÃ¤r stiehlt Ã„pfel", "BÃƒÂ¤r stiehlt Ãƒâ€žpfel", "Bär stiehlt Ã\x84pfel",
        "Ba\u0308r stiehlt A\u0308pfel", "\ufeffBär\x1a stiehlt Äp\xadfel\u200b",
        " Bär\xa0\xa0stiehlt\tÄpfel ", "<p>B<b>ä</b>r</p><p>stiehlt Äpfel",
        '<img src="a>b" alt=x/>Bär <a href=\'x\'>stiehlt</a> Äpfel<!--c--><script>a<b</script><a href="ht',
    ]  # fmt: skip
    assert headlines(dirty) == ["Bär stiehlt Äpfel"] * len(dirty)


def test_dashes_by_role_and_quotation_marks():
    pairs = {
        "34–Jähriger und E‑Bike": "34-Jähriger und E-Bike",
        "Zwerg weg - Garten leer": "Zwerg weg – Garten leer",
        "Zwerg weg—Garten leer": "Zwerg weg – Garten leer",
        "Zwerg weg \x96 Garten -- leer": "Zwerg weg – Garten – leer",
        "Ein– und Ausfahrt bei −5 Grad": "Ein- und Ausfahrt bei -5 Grad",
        "„Halt“, »Stopp« und \x84geht´s\x93": '"Halt", "Stopp" und "geht\'s"',
    }
    assert headlines(list(pairs)) == list(pairs.values())


def test_stock_phrases_of_many_offices_go():
    starts = [
        "POL-F: 140619 - 427 ", "POL-MFR: (678) ", "POL-HH: 240101-2. ", "POL-K: 240101-1-K/LEV ",
        "FW-E: ", "FW Bremerhaven: ", "BPOL NRW: ", "BPOLI MD: ", "BPOLD-B: ", "HZA-DO: ",
        "ZOLL-F: ", "LKA-BW: ", "LPI-G: ", "POL-PPWP: ", "POL-HB: Nr.: 0123 - ", "Lfd. Nr.: 0805 ",
        "Nr. 1608\n", "(mb) ", "(JS) ", "Bad Honnef (ots) - ", "Halle (Saale) (ots) - (fue) ",
        "Folgemeldung: ", "Zeugenaufruf! ", "2. Nachtrag: ",
        "Nachtrag zur Meldung Nr. 12 vom 04.09.2018: ", "+++ Update +++ ", "Pressemitteilung - ",
        "Gemeinsame Pressemitteilung der Staatsanwaltschaft Ulm und der Polizei: ",
    ]  # fmt: skip
    ends = [
        " - Zeugen gesucht!", " / Hinweise erbeten", " (Zeugensuche)", ": Polizei sucht Zeugen", " (mb)",
        " (Sa., 13. Mai)", " (04.09.2018, 11.39 Uhr)", " PLZ: 47289", " -Zeugen gesucht-", " (FOTO)",
        " - ZEUGENAUFRUF - Foto beachten", " – Die Kripo bittet um Hinweise",
    ]  # fmt: skip
    texts = [f"{start}Zwerg entführt" for start in starts] + [f"Zwerg entführt{end}" for end in ends]
    assert {t: c for t, c in zip(texts, headlines(texts), strict=True) if c != "Zwerg entführt"} == {}


def test_the_gap_is_closed():
    pairs = {
        "Zwerg weg - Zeugen gesucht - Garten leer": "Zwerg weg – Garten leer",
        "Am Montag (13.05.), sagt er, war er weg.": "Am Montag, sagt er, war er weg.",
        "Der Zwerg ist weg. Die Polizei sucht Zeugen.": "Der Zwerg ist weg.",
        "Der Dieb floh, die Polizei sucht Zeugen.": "Der Dieb floh.",
        "Nachtrag zur PM Nr. 12 von heute: Zwerg ist zurück": "Zwerg ist zurück",
        "Zwerg in 47289 Duisburg entführt": "Zwerg in Duisburg entführt",
        "POL-F: 120101 - 17-Jähriger stürzt": "17-Jähriger stürzt",
    }
    assert teasers(list(pairs)) == list(pairs.values())


def test_content_is_left_alone():
    texts = [
        "Polizei sucht Zeugen nach Tortenwurf", "Nach Tortenwurf Zeugen gesucht",
        "Festnahme nach Zeugenaufruf", "Polizei sucht Werkzeuge",
        "Die Polizei sucht Zeugen, die ihn sahen.", "H&M meldet &notiz an A5 -> A3",
        "Wenn a<b und c>d, dann <3", "Mann (34) und Partei (SPD) im Auto (rot)",
        "50000 Euro und 12345 Zwerge", "100000 Menschen feiern", "110 gewählt – Zwerg gerettet",
        "Ein- und Ausfahrt für Räder und -anhänger", "BKA: Weniger Einbrüche",
        "THW Kiel: Sieg in Hamburg", "LKA-Chef: Wir ermitteln", "Korrektur an der Börse",
        "Nachtrag zum Haushalt beschlossen", "Pressemitteilung sorgt für Ärger",
        "Spaß… im Café São Paulo", "Update für Windows 11 (3.5)",
        "Gemeinsame Erklärung: Frieden jetzt", "Ordner C:\\neu gelöscht", "-5 Grad in der Nacht",
        "0800 Anrufe sind gratis", "Polizeibericht sorgt für Spott", "警察が犯人を逮捕しました",
    ]  # fmt: skip
    assert headlines(texts) == texts


def test_teasers_that_say_nothing_are_emptied():
    useless = [
        "Gelsenkirchen",
        "Köln-Ehrenfeld",
        "Castrop-Rauxel-Ickern",
        "Mülheim an der Ruhr",
        "Halle (Westf.)",
    ]
    useless += [
        "Bad Oeynhausen",
        "Köln / Leverkusen",
        "Düsseldorf<br />",
        "Dortmund (ots) - ",
        "Festnahme",
        "!",
    ]
    assert teasers(useless) == [""] * len(useless)
    useful = [
        "Essen gestohlen",
        "Brand im Keller",
        "Köln – Einbruch",
        "Köln-Marathon abgesagt",
        "Verkehrsunfall",
    ]
    assert teasers(useful) == useful


def test_a_long_teaser_ends_with_a_sentence():
    assert teasers(["Der Zwerg verschwand. " * 9], max_teaser=50) == [
        "Der Zwerg verschwand. Der Zwerg verschwand."
    ]


def test_every_row_is_accounted_for():
    texts = ["Zwerg <b>entführt</b>", None, " ", "Hm", "Zwerg " * 60, "Zeugen gesucht", "B\ufffdr im Garten"]
    table = pd.DataFrame({"headline": texts, "place": list("abcdefg")}, index=[3] * 7)
    before = table.copy()
    outcome = corpus.clean(table)
    assert table.equals(before)
    assert outcome.rows["place"].to_dict() == {3: "a"}
    assert outcome.rejected["reason"].tolist() == [
        "empty headline", "empty headline", "too short", "too long", "nothing left of the headline",
        "letters lost in decoding",
    ]  # fmt: skip
    funnel = outcome.funnel.set_index("rule")
    assert funnel["changed"][funnel["changed"] > 0].to_dict() == {"tags": 1, "spaces": 1, "blacklist": 1}
    assert (funnel["rows_in"] - funnel["dropped"]).tolist() == [*funnel["rows_in"][1:], 1]
    assert outcome.hits.query("rows > 0")["pattern"].tolist() == ["witnesses wanted"]


def test_an_empty_table():
    outcome = corpus.clean(pd.DataFrame({"headline": []}))
    assert outcome.rows.empty
    assert outcome.rejected.empty
    assert not outcome.funnel["rows_in"].any()


def test_own_patterns_add_to_the_built_in_ones_and_know_umlauts(tmp_path):
    path = tmp_path / "blacklist.txt"
    path.write_bytes("# mine\r\n\\böffentliche \\w+\\b\r\n(?<=Zwerg )(\\w)\\1\r\n".encode("cp1252"))
    texts = ["POL-K: ÖFFENTLICHE Späße: Zwerg xx entführt", "Nichtöffentliche Späße"]
    assert headlines(texts, blacklist=path) == ["Zwerg entführt", "Nichtöffentliche Späße"]
    assert headlines(texts, blacklist=path, built_in=False)[0] == "POL-K: Zwerg entführt"


@pytest.mark.parametrize("pattern", ["(offen", "*", "a|", "x*"])
def test_a_bad_pattern_is_reported_with_its_line(tmp_path, pattern):
    (tmp_path / "mine.txt").write_text(f"# mine\n\ngut\n{pattern}\n")
    with pytest.raises(ShitlibError, match=r"line 4 of mine\.txt"):
        headlines(["Zwerg entführt"], blacklist=tmp_path / "mine.txt")


def test_a_backtracking_pattern_cannot_hang(monkeypatch):
    monkeypatch.setattr(blacklist, "SECONDS_PER_TEXT", 0.05)
    text = "a" * 60 + "!"
    assert headlines([text], blacklist=["(a|aa)+$"]) == [text]
    with pytest.raises(ShitlibError, match=r"line 1 .* too long"):
        headlines([text + "a"], blacklist=["(a|aa)+$"])


def test_rows_on_the_drop_list():
    texts = ["Erster Zwerg", "Zweiter Zwerg", "POL-K: Dritter Zwerg", "POL-K: Vierter Zwerg", "Fünfter Zwerg"]
    table = pd.DataFrame(
        {"id": list("abcde"), "headline": texts, "url": [None, "https://example.org/2", *"xyz"]}
    )
    outcome = corpus.clean(
        table, drop=["a", "https://example.org/2", "dritter zwerg", "POL-K: Vierter Zwerg"]
    )
    assert outcome.rows["id"].tolist() == ["e"]
    assert set(outcome.rejected["reason"]) == {"on the drop list"}


def test_huge_and_endless_cells():
    huge = [
        unit * (1_000_000 // len(unit)) for unit in ("a", "(", "<a ", "&amp;", "a\u0308\u0323", "1 ", " - x")
    ]
    assert set(headlines(huge)) == {""}
    assert max(map(len, teasers(huge))) <= 2_000
    outcome = corpus.clean(pd.DataFrame({"headline": ["POL-K: " * 500 + "Zwerg entführt"]}))
    assert outcome.rejected["reason"].tolist() == ["endless markup or phrases"]


PIECES = [
    *" \n-–—:/().,!\"'<>&;a1\xa0\xad\x96\x85\u0308\ufffd", " - ", "amp;", "lt;", "gt;", "br",
    "<b>", "Ã", "¤", "â€", "Zwerg entführt", "Köln", "POL-K: ", "(ots)", "(mb)", "Zeugen gesucht",
    "Nachtrag", "Nr. 1234", "13.05.", "Pressemitteilung", " zur Meldung ", "47289 ",
    "Polizei sucht Zeugen", "Update", "140619",
]  # fmt: skip
DIRT = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


@settings(max_examples=30)
@given(st.lists(st.tuples(DIRT, DIRT), min_size=10, max_size=30))
def test_cleaning_twice_changes_nothing(rows):
    once = corpus.clean(pd.DataFrame(rows, columns=["headline", "teaser"]), max_teaser=40)
    twice = corpus.clean(once.rows, max_teaser=40)
    assert len(once.rows) + len(once.rejected) == len(rows)
    assert twice.rows.equals(once.rows)
    assert not twice.funnel[["changed", "dropped"]].any(axis=None)


def test_cleaning_real_releases_twice_changes_nothing(real_data):
    once = corpus.clean(corpus.read(real_data / "headlines" / "police.parquet")).rows
    assert corpus.clean(once).rows.equals(once)
    assert not once["headline"].str.contains(r"^B?POL-|[\x80-\x9f]|  ").any()


def test_no_word_of_a_real_release_is_cut_in_two(real_data):
    table = corpus.read(real_data / "headlines" / "police.parquet")[::5]
    before, after = (corpus.clean(table, built_in=use).rows.fillna({"teaser": ""}) for use in (False, True))
    for field in ("headline", "teaser"):
        for old, new in zip(before[field][after.index], after[field], strict=True):
            assert set(re.findall(r"[^\W\d]+", new)) <= set(re.findall(r"[^\W\d]+", old))


def test_the_quick_scan_misses_no_match_in_real_releases(real_data):
    rows = corpus.clean(corpus.read(real_data / "headlines" / "police.parquet")[::40], built_in=False).rows
    texts = [*rows["headline"], *rows["teaser"].dropna()]
    for pattern in blacklist.load():
        matching = pa.array([text for text in texts if pattern.compiled.search(text)], pa.string())
        assert pattern.rule.trigger
        assert all(pc.match_substring_regex(matching, pattern.rule.trigger).to_pylist()), pattern.name


def test_frequent_phrases_are_those_attached_to_many_texts():
    texts = [f"{thing} weg – Akte {n}" for n, thing in enumerate(["Zwerg", "Rad", "Hut"])] + [
        "Auto: brennt"
    ] * 9
    assert phrases.frequent(pd.DataFrame({"headline": texts})).to_numpy().tolist() == [
        ["headline", "Akte 0", 3]
    ]
