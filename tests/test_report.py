"""The paper, from results that are made up here."""

import base64
import re

import lxml.html
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import report, store
from shitlib.plots import export, theme
from shitlib.privacy.senders import impersonal
from shitlib.report import summary

HOSTILE = '"><script>alert(1)</script><img src=//x.test/a> {{ 6 * 7 }} ![a](//x.test/b) </style>&amp;'


def drawn(label):
    figure, axes = theme.canvas()
    axes.imshow([[1, 2], [3, 4]])
    axes.plot([0, 1], marker="o", label=label)
    axes.legend()
    return figure


def table(folder, name, frame, caption="A table."):
    store.write_csv(folder / f"{name}.csv", frame)
    return {name[3:]: {"file": f"{name}.csv", "caption": caption}}


def page(results, folder, **origin):
    return lxml.html.document_fromstring(report.render(results, folder, report.Origin(**origin)))


def test_hostile_text_stays_text_wherever_it_stands(tmp_path):
    export.save(drawn(HOSTILE), tmp_path / "14_plot")
    results = {
        "11_generate": {"notes": {"samples": [HOSTILE], "notice": HOSTILE, "limits": [HOSTILE]}},
        "14_spectra": {
            "finding": HOSTILE,
            "figures": {"plot": {"file": "14_plot.png", "caption": HOSTILE}},
            "tables": table(tmp_path, "14_cells", pd.DataFrame({HOSTILE: [HOSTILE]}), HOSTILE),
        },
    }
    found = page(results, tmp_path, credits=[HOSTILE], companions=["14_spectra"])
    assert found.text_content().count(HOSTILE) == 9
    (image,) = found.iter("img")
    assert image.get("alt") == HOSTILE
    assert not found.xpath("//script")
    assert all(link.startswith(("#", "data:image/")) for _, _, link, _ in found.iterlinks())
    assert b"<script" not in base64.b64decode(image.get("src").partition(",")[2])


def test_a_new_companion_appears_from_what_it_recorded(tmp_path):
    cells = pd.DataFrame({"mean_error": [1.5, None, 1234.25], "unit": ["-", "NA", "mg"], "known": True})
    notes = {"pairs": 12345, "score": 0.25, "example": "a private sentence"}
    results = {"16_new_subject": {"notes": notes, "tables": table(tmp_path, "16_errors", cells)}}
    found = page(results, tmp_path, companions=list(results))
    text = " ".join(found.text_content().split())
    assert "New subject" in text and "pairs: 12,345; score: 0.250." in text and "run --all" in text
    assert "private sentence" not in text
    assert [[cell.text or "" for cell in row] for row in found.iter("tr")] == [
        ["mean error", "unit", "known"],
        ["1.50", "-", "yes"],
        ["", "NA", "yes"],
        ["1,234.25", "mg", "yes"],
    ]


def test_the_template_types_no_number(tmp_path):
    text = page({}, tmp_path).find("body").text_content()
    assert re.findall(r"\d", re.sub(r"CC BY(-SA)? 4\.0", "", text)) == []


@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.9, "model is clearly ahead"), (0.99, "overlap"), (1.1, "counting is clearly")]
)
def test_the_abstract_says_whoever_won(tmp_path, ours, verdict):
    bits = pd.Series({"bigrams": 3, "12-grams": 1, "transformer alone": 0.5, "Shitifier": ours})
    scores = pd.DataFrame({"bits_per_char": bits, "low": bits - 0.02, "high": bits + 0.02}).reset_index()
    abstract = summary.abstract({"10_train": {"tables": table(tmp_path, "10_scores", scores)}}, tmp_path)
    assert f"needs {ours:.3f} bits" in abstract and "(12-grams) needs 1.000" in abstract
    assert verdict in abstract


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=3), min_size=1, max_size=4))
def test_each_line_of_the_funnel_starts_where_the_last_ended(steps):
    results, left = {}, 2000
    for position, drops in enumerate(steps):
        lines = results.setdefault(f"{position:02}_step", {"funnel": []})["funnel"]
        for rule, dropped in enumerate(drops):
            lines.append({"rule": str(rule), "rows_in": left, "changed": 0, "dropped": dropped})
            left -= dropped
    funnel = summary.funnel(results)
    assert [*funnel["rows_in"], left] == [2000, *funnel["rows_out"]]


def test_a_figure_has_the_same_bytes_at_any_time(tmp_path, monkeypatch):
    contents = []
    for year in (0, 1):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(year * 365 * 86400))
        contents.append([path.read_bytes() for path in export.save(drawn("Gänse"), tmp_path / str(year))])
    assert contents[0] == contents[1]
    png, svg, pdf = contents[0]
    assert png.startswith(b"\x89PNG") and ">Gänse</text>".encode() in svg and pdf.startswith(b"%PDF")


def test_outlets_keep_their_names_and_persons_do_not():
    sources = pd.Series(["spiegel.de", "Anna Schmidt", "polizei-berlin", "anna@web.de", "Anna Schmidt"])
    assert list(impersonal(sources)) == ["spiegel.de", "source 1", "polizei-berlin", "source 2", "source 1"]
