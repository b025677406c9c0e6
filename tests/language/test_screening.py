import pandas as pd
import pytest

from shitlib import language
from shitlib.errors import ShitlibError
from shitlib.language import screening

GERMAN = "Die Polizei bittet Zeugen, sich auf der Wache zu melden."
ENGLISH = "Officers are asking anyone who saw the crash to come forward."


def test_only_clearly_foreign_rows_go(monkeypatch):
    monkeypatch.setattr(screening, "BATCH", 4)
    kept = ["Crash auf der A3", "Stalker festgenommen", "Black Friday", "110", None, ""]
    foreign = [ENGLISH, "La police recherche des témoins", "Полиция ищет свидетелей", "警察が目撃者を探す"]
    table = pd.DataFrame({"headline": kept + foreign}, index=[5] * 10)
    before = table.copy()
    outcome = language.screen(table)
    pd.testing.assert_frame_equal(outcome.rows, table[:6])
    assert outcome.rejected["headline"].tolist() == foreign
    assert outcome.funnel.to_numpy().tolist() == [["other language", 10, 0, 4]]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("headline", "teaser", "stays"),
    [
        ("Best of both worlds", None, False),
        ("Best of both worlds", GERMAN, True),
        ("Hotel", None, True),
        ("Hotel", ENGLISH, False),
        (ENGLISH, GERMAN, False),
        (GERMAN, ENGLISH, True),
        ("Stalker festgenommen", ENGLISH, True),
    ],
)
def test_a_teaser_tips_but_does_not_overrule(headline, teaser, stays):
    assert len(language.screen(pd.DataFrame({"headline": [headline], "teaser": [teaser]})).rows) == stays


def test_another_corpus_language():
    table = pd.DataFrame({"headline": [GERMAN, ENGLISH]})
    assert language.screen(table, "EN").rows["headline"].tolist() == [ENGLISH]


def test_empty_and_unfit_tables():
    assert language.screen(pd.DataFrame({"headline": []})).rows.empty
    with pytest.raises(ShitlibError, match="headline"):
        language.screen(pd.DataFrame({"title": [GERMAN]}))
    with pytest.raises(ShitlibError, match="'deutsch'"):
        language.screen(pd.DataFrame({"headline": [GERMAN]}), "Deutsch")


def test_real_german_headlines_stay(real_data):
    table = pd.read_parquet(real_data / "headlines" / "police.parquet", columns=["headline"])
    assert len(language.screen(table).rejected) < 0.001 * len(table)
