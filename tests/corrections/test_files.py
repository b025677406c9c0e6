"""Reading, screening and exporting pairs and sentences."""

import json
import lzma

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import corrections
from shitlib.corrections import exporting, m2, sentences
from shitlib.errors import ShitlibError

BEFORE = ['"Größe" zählt nicht , sagte er', "Ich gehe nach hause"]
AFTER = ['"Größe" zählt nicht , sagte sie', "Ich gehe nach Hause"]
PAIRS = pd.DataFrame({"before": BEFORE, "after": AFTER})
M2 = """S Ich gehe nach hause weil es es regnet
A 3 4|||R:ORTH|||Hause||Haus|||REQUIRED|||-NONE-|||0
A 4 4|||M:PUNCT|||,|||REQUIRED|||-NONE-|||0
A 5 6|||U:PRON||||||REQUIRED|||-NONE-|||0
A 6 7|||U:PRON|||-NONE-|||REQUIRED|||-NONE-|||1

S Alles gut
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S Auch gut
"""


def lines(*texts):
    return "".join(f"{text}\n" for text in texts)


def test_m2(tmp_path):
    first, second, third = m2.parse(M2)
    assert first.edits[0][0] == m2.Edit(3, 4, "R:ORTH", ("Hause", "Haus"))
    assert second.edits == third.edits == {0: []}
    assert m2.parse(m2.dumps([first, second])) == [first, second]
    (path := tmp_path / "a.m2").write_text(M2, "utf-8-sig", newline="\r\n")
    assert corrections.read_pairs(path)["after"].tolist() == [
        "Ich gehe nach Hause , weil es regnet",
        "Alles gut",
        "Auch gut",
    ]
    assert corrections.read_pairs(path, annotator=1)["after"].tolist() == [
        "Ich gehe nach hause weil es regnet"
    ]


TABLES = {
    "a.csv": PAIRS.to_csv(index=False).encode(),
    "excel.csv": ("Meine Paare;\n\n" + PAIRS.set_axis(["Vorher", "NACHHER"], axis=1).to_csv(sep=";")).encode(
        "cp1252"
    ),
    "source and target.tsv": PAIRS.set_axis(["source", "target"], axis=1).to_csv(sep="\t").encode("utf-16"),
    "bare.tsv.xz": lzma.compress(lines(*map("\t".join, zip(BEFORE, AFTER, strict=True))).encode()),
    "a.jsonl": PAIRS.to_json(orient="records", lines=True).encode(),
    "a.json": PAIRS.to_json(orient="records", indent=2).encode(),
    "forum.parquet": PAIRS.set_axis(["text", "correction"], axis=1).assign(language="german").to_parquet(),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_pairs(tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name])
    found = corrections.read_pairs(tmp_path / name)
    assert found[["before", "after"]].equals(PAIRS)
    assert found["title"].isna().all()


def test_workbooks_and_named_columns(tmp_path):
    PAIRS.set_axis(["a", "b"], axis=1).assign(Titel="Ort").to_excel(tmp_path / "a.xlsx", startrow=2)
    found = corrections.read_pairs(tmp_path / "a.xlsx", before="A", after="B")
    assert found.to_dict("list") == {"title": ["Ort", "Ort"], "before": BEFORE, "after": AFTER}


def test_parallel_text_is_found_from_either_side(tmp_path):
    (tmp_path / "a.src").write_text(lines(BEFORE[0], "", BEFORE[1], ""), "cp1252")
    (tmp_path / "a.trg").write_text(lines(AFTER[0], "", AFTER[1]), "utf-8-sig", newline="\r\n")
    for arguments in (["a.src"], ["a.trg"], ["a.src", "a.trg"]):
        assert corrections.read_pairs(*(tmp_path / name for name in arguments))[["before", "after"]].equals(
            PAIRS
        )
    (tmp_path / "a.trg").write_text(lines(AFTER[0]), "utf-8")
    with pytest.raises(ShitlibError, match=r"a\.trg ends before line 3"):
        corrections.read_pairs(tmp_path / "a.src")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.m2", "S ein Satz\nA 1 5|||R|||x|||REQUIRED|||-NONE-|||0", "line 2 lies outside"),
        ("a.m2", "S ein Satz\nA 0 1|||R|||x|||REQ", "line 2 is neither"),
        ("a.src", "ein Satz", "other side"),
        ("a.csv", "x,y\n1,2", "names before and after"),
        ("a.csv", "before,after\n", "no pair"),
        ("a.csv", "before,after,After\na,b,c", "two columns"),
        ("a.jsonl", '{"before": "a", "after": "b"}\n{"before": "a', "line 2"),
        ("a.parquet", "PAR1", "cut off"),
    ],
)
def test_bad_files_get_one_sentence(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ShitlibError, match=f"Cannot read .*{name}: .*{message}"):
        corrections.read_pairs(tmp_path / name)


CLEAN = [
    "Am 3. Mai kam Dr. Kranz z. B. nach St. Gallen, wo sie den ganzen Sommer blieb.",
    "„Bleibst du noch lange?“",
]


def test_sentences_from_text_and_tables(tmp_path):
    wrapped = CLEAN[0].replace("ganzen ", "ganzen\n")
    page = f"Menü | Suche\n\n{wrapped} {CLEAN[1]}\nMehr unter www.example.org lesen."
    (tmp_path / "a.txt").write_text(page, "utf-8")
    assert corrections.read_sentences(tmp_path / "a.txt")["sentence"].tolist() == CLEAN
    assert len(corrections.read_sentences(tmp_path / "a.txt", as_is=True)) == 4
    pd.DataFrame({"text": [page, None], "url": ["u", "v"], "embeddings": [[1.0], []]}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert corrections.read_sentences(tmp_path / "a.parquet").to_dict("list") == {
        "title": ["u", "u"],
        "sentence": CLEAN,
    }
    (tmp_path / "a.tsv.xz").write_bytes(lzma.compress(lines(f"Text\t{CLEAN[0]}", 'Satz\t"Offen').encode()))
    (tmp_path / "excel.tsv").write_text('Ort\t"Er sagte ""ja"" dazu."\t\n', "utf-8")
    assert corrections.read_sentences(tmp_path / "excel.tsv")["sentence"].tolist() == ['Er sagte "ja" dazu.']
    assert corrections.read_sentences(tmp_path / "a.tsv.xz")["sentence"].tolist() == [CLEAN[0], '"Offen']


def test_sentences_from_the_latest_revision_of_articles(dumps):
    latest = "== Lage ==\nDer [[Ort]] liegt am '''Fluss'''.<ref>Ein Buch sagt das.</ref> Er ist {{a}} groß."
    path = dumps.write(dumps.page("Ort", CLEAN[0], latest), dumps.page("Diskussion:Ort", CLEAN[0], ns=1))
    assert corrections.read_sentences(path).values.tolist() == [["Ort", "Der Ort liegt am Fluss."]]


@given(st.text("Aa1.!? \n„“"))
def test_splitting_loses_nothing(text):
    assert " ".join(sentences.split(text)) == " ".join(text.split())


def test_the_rules_for_machine_corrections():
    before = "eins zwei drei vier fünf sechs sieben acht neun zehn. elf"
    cases = {
        "Eins zwei drei vier fünf sechs sieben acht neun zehn. Elf": "kept",
        "Eins Zwei drei vier fünf sechs sieben acht neun zehn. Elf": "words changed",
        before.replace(".", ","): "sentence count",
        before + "x" * (len(before) // 5): "kept",
        before + "x" * (len(before) // 5 + 1): "length",
    }
    outcome = corrections.filter_machine(pd.DataFrame({"before": before, "after": list(cases)}))
    assert outcome.rejected["reason"].reindex(range(5), fill_value="kept").tolist() == list(cases.values())


def test_every_source_meets_every_benchmark():
    long = "eins zwei drei vier fünf sechs sieben acht"
    development = pd.DataFrame({"title": ["Ort"], "before": ["Das ist falsh"], "after": ["Das ist falsch"]})
    mined = pd.DataFrame(
        {
            "title": ["A", "ort", "B", "C"],
            "before": ["x", "y", f"{long} neun", "z"],
            "after": ["das ist FALSCH!", "y", "w", "z"],
        }
    )
    kept, report = corrections.decontaminate(
        {"mined": mined, "clean": ["Das ist falsh", "Etwas anderes"]},
        {"dev": development, "test": [f"null {long}"]},
    )
    assert kept["mined"].index.tolist() == [3]
    assert kept["clean"]["sentence"].tolist() == ["Etwas anderes"]
    assert report.values.tolist() == [
        ["mined", "dev", 4, 1, 0, 1, 2, 0],
        ["mined", "test", 2, 0, 1, 0, 1, 0],
        ["clean", "dev", 2, 1, 0, 0, 1, 0],
        ["clean", "test", 1, 0, 0, 0, 1, 0],
    ]


def test_falko_merlin_overlaps_itself(real_data):
    folder = real_data / "corrections" / "falko-merlin"
    development = corrections.read_pairs(folder / "fm-dev.m2")
    assert development.equals(corrections.read_pairs(folder / "fm-dev.src"))
    training = corrections.read_pairs(folder / "fm-train-rebuilt.src")
    report = corrections.decontaminate({"train": training}, {"dev": development}).report.iloc[0]
    assert report["exact"] > 500 and report["8-gram"] > 200 and report["hits_left"] == 0


@pytest.mark.parametrize("ending", exporting.ENDINGS)
def test_exported_pairs_read_back_with_source_and_licence(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(exporting, "ROWS", 3)
    path = tmp_path / f"pairs{ending}"
    frames = [PAIRS[:0], PAIRS, PAIRS.assign(title="Ort\u2028=1", source="wiki"), pd.concat([PAIRS] * 2)]
    assert corrections.export(iter(frames), path, source="noise", licence="CC0 1.0") == 8
    found = corrections.read_pairs(path)
    assert found["before"].tolist() == BEFORE * 4
    assert found["source"].tolist() == ["noise"] * 2 + ["wiki"] * 2 + ["noise"] * 4
    assert found["title"].dropna().tolist() == ["Ort\u2028=1"] * 2
    assert set(found["licence"]) == {"CC0 1.0"}
    assert corrections.export([], path) == 0


def test_pairs_are_written_as_they_come_and_appear_only_when_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "ROWS", 1000)
    path, many = tmp_path / "pairs.jsonl", pd.concat([PAIRS] * 500)

    def frames():
        yield from [many] * 3
        (scratch,) = set(tmp_path.iterdir()) - {path}
        assert len(scratch.read_bytes().splitlines()) >= 2000
        raise KeyboardInterrupt

    corrections.export(PAIRS, path, source="a", licence="b")
    with pytest.raises(KeyboardInterrupt):
        corrections.export(frames(), path, source="a", licence="b")
    assert list(tmp_path.iterdir()) == [path]
    assert [json.loads(line)["after"] for line in path.read_bytes().splitlines()] == AFTER


def test_an_export_names_its_format_and_needs_a_licence(tmp_path):
    with pytest.raises(ShitlibError, match="no licence"):
        corrections.export(PAIRS, tmp_path / "a.parquet", source="a")
    with pytest.raises(ShitlibError, match="must end in"):
        corrections.export(PAIRS, tmp_path / "a.csv", source="a", licence="b")
    corrections.export(PAIRS, tmp_path / "a.parquet", source="a", licence="b")
    assert pq.read_schema(tmp_path / "a.parquet").metadata[b"shitlib.pairs"] == b"1"


def test_articles_are_held_out_whole():
    rows = pd.DataFrame({"title": [f"Ort {n // 3}" for n in range(600)] + [None] * 99})
    rest, held = corrections.hold_out(rows.assign(sentence=[f"Satz {n}" for n in range(699)]), 0.25)
    assert len(rest) + len(held) == 699 and 120 < len(held) < 230
    assert not set(rest["title"].dropna()) & set(held["title"])
    assert 0 < held["title"].isna().sum() < 99
    assert len(corrections.hold_out(rest, 0.2, seed=1)[1]) > 50
