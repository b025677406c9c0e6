import io
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import stats
from shitlib.errors import ShitlibError
from shitlib.plots import characters, funnel, releases, slider, words
from shitlib.stats.folding import GERMAN

TEXTS = st.lists(st.text("aaab äÄßè–\t\x1a✅½警$]^\\", max_size=12), max_size=8)


def table(*headlines, **columns):
    return pd.DataFrame({"headline": pd.array(headlines, dtype="str"), **columns})


@given(TEXTS)
def test_counts_agree_with_plain_python(texts):
    rows = table(*texts, None)
    assert stats.inventory(rows).set_index("character")["count"].to_dict() == Counter("".join(texts))
    assert stats.word_counts(rows).set_index("word")["count"].to_dict() == Counter(" ".join(texts).split())
    sizes = stats.lengths(rows, "words").set_index("length")["texts"].to_dict()
    assert sizes == Counter(len(text.split()) for text in texts if text)


def test_invisible_characters_have_names():
    found = stats.inventory(table("a\x1a\u200b\x96")).set_index("code")
    assert found["name"].to_dict() == {
        "U+001A": "SUBSTITUTE",
        "U+0061": "LATIN SMALL LETTER A",
        "U+0096": "CONTROL (– in Windows-1252)",
        "U+200B": "ZERO WIDTH SPACE",
    }
    assert found.index[found["visible"]].tolist() == ["U+0061"]


def test_dashes_by_role():
    counts = stats.dashes(table("E-Bike - weg-", "a – ö–ü")).set_index("character")
    assert counts.loc[["-", "–", "—"], "count":].to_numpy().tolist() == [[3, 1, 1], [2, 1, 1], [0, 0, 0]]


def test_the_cutoff_is_the_highest_that_meets_the_goal():
    found = stats.inventory(table("a" * 900 + "b" * 99 + "c"))
    assert [stats.choose_cutoff(found, goal) for goal in (0.9, 0.91, 0.999, 1)] == [900, 99, 99, 1]
    with pytest.raises(ShitlibError, match="share"):
        stats.choose_cutoff(found, 99.9)


def test_folding_comes_before_deleting():
    rows = table(
        "Crème für A\u0308rzte ✅",
        "1½ € für Søren…",
        "Tor 3=4 ®",
        "警察 in",
        teaser=[None, "警察", "é", None],
    )
    outcome = stats.fold(rows, cutoff=100, keep="®")
    assert outcome.rows["headline"].tolist() == ["Creme für Ärzte", "1 1/2 € für Soren...", "Tor 3 4 ®"]
    assert outcome.rows["teaser"].fillna("").tolist() == ["", "", "e"]
    assert outcome.rejected["reason"].tolist() == ["headline mostly rare characters"]


def test_a_common_character_is_not_folded():
    assert stats.fold(table("é" * 2000 + "è")).rows["headline"][0] == "é" * 2000 + "e"


@settings(max_examples=30)
@given(TEXTS, st.sampled_from([0.5, 0.9, 0.999]))
def test_german_letters_survive_and_rare_characters_do_not(texts, coverage):
    rows = table(*texts).set_axis([0] * len(texts)).assign(original=texts)
    fates = stats.plan(stats.inventory(rows), coverage)
    rare = set(fates["character"][fates["fate"].isin(["folded", "deleted"])])
    outcome = stats.fold(rows, coverage)
    assert len(outcome.rows) + len(outcome.rejected) == len(rows)
    assert fates["share"][fates["fate"].isin(["folded", "deleted"])].sum() <= 1 - coverage + 1e-9
    for before, after in zip(outcome.rows["original"], outcome.rows["headline"], strict=True):
        assert not rare & set(after)
        assert all(after.count(letter) >= before.count(letter) for letter in GERMAN.strip())


def test_months_are_local_and_include_empty_ones():
    months = stats.per_month(table("a", "b", "c", published=["2023-12-31T23:30:00Z", "05.03.2024", None]))
    assert months["month"].dt.strftime("%Y-%m").tolist() == ["2024-01", "2024-02", "2024-03"]
    assert months["releases"].tolist() == [1, 0, 1]


def test_zipf_slope_of_a_text_that_obeys_the_law():
    counts = stats.word_counts(table(*(f"w{rank} " * (5000 // rank) for rank in range(1, 200))))
    assert stats.zipf_slope(counts) == pytest.approx(-1, abs=0.01)


def test_capitals_and_punctuation():
    shares = stats.capitals_and_punctuation(table("ÜBEL!", "übel"))["headline"]
    assert shares[["capital letters", "word in capitals", "exclamation mark", "colon"]].tolist() == [
        50,
        50,
        50,
        0,
    ]


def test_the_slider_shows_and_saves_a_choice():
    saved = {}
    widget = slider.CoverageSlider(stats.inventory(table("a" * 99 + "<")), 0.999, None, saved.update)
    assert "0 deleted" in widget.effect.value
    widget.slider.value = 0.9
    assert "1 deleted: <code>&lt;</code>" in widget.effect.value
    assert not saved
    widget.button.click()
    assert saved == {"coverage": 0.9, "cutoff": None}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows", [table(), table("$x^$ \x1a警 – 1", published=["04.09.2018"])], ids=["empty", "odd"]
)
def test_every_figure_renders_without_teasers_or_rows(rows):
    found, counts = stats.inventory(rows), stats.word_counts(rows)
    figures = [
        characters.inventory(stats.plan(found)),
        characters.coverage(found, 0.999, 1),
        characters.dashes(stats.dashes(rows).set_index("name")[["count"]]),
        funnel.draw(stats.fold(rows).funnel),
        releases.per_month(stats.per_month(rows)),
        words.lengths(stats.lengths(rows), "characters"),
        words.top(counts[counts["word"].str.isascii() & ~counts["word"].str.contains("\x1a")]),
        words.zipf(counts),
        words.coverage({"both": counts}, (5000, 0.9)),
        words.capitals_and_punctuation(stats.capitals_and_punctuation(rows)),
    ]
    for figure in figures:
        figure.savefig(image := io.BytesIO(), dpi=30)
        assert image.getvalue().startswith(b"\x89PNG")
