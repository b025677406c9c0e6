import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import language
from shitlib.errors import ShitlibError
from shitlib.language import texts as reading
from shitlib.language import trials

WITNESSES = {
    "de": "Die Polizei sucht nach Zeugen in der Großstadt",
    "en": "Police are looking for witnesses",
    "fr": "La police recherche des témoins",
    "es": "La policía busca testigos",
    "it": "La polizia cerca testimoni",
    "nl": "De politie zoekt getuigen",
    "pt": "A polícia procura testemunhas",
    "pl": "Policja szuka świadków zdarzenia i żąda wyjaśnień",
    "tr": "İstanbul polisi görgü tanıklarını arıyor",
    "sv": "Polisen söker vittnen",
    "da": "Politiet søger vidner efter uheld",
    "nb": "Politiet søker vitner etter ulykken",
    "fi": "Poliisi etsii silminnäkijöitä",
    "cs": "Policie hledá svědky",
    "ro": "Poliția caută martori",
    "hu": "A rendőrség szemtanúkat keres",
    "ru": "Полиция ищет свидетелей",
    "uk": "Поліція шукає свідків",
    "el": "Η αστυνομία αναζητά μάρτυρες για την πρωτεΐνη",
    "sk": "Polícia hľadá svedkov",
}
LETTERS = st.text("abcdeinrstäöüßẞıİIéçșǰﬁΐςσабвгі -'1", max_size=40)


def test_every_language_is_recognised_with_confidence():
    found = language.detect(WITNESSES.values())
    assert list(found.columns) == ["language", "confidence"]
    assert found["language"].tolist() == list(WITNESSES)
    assert set(WITNESSES) == set(language.LANGUAGES)
    assert found["confidence"].between(0.9, 1).all()


def test_unlisted_words_are_judged_by_their_spelling():
    invented = ["Gartenzwergentführungsversuch", "unhedgehoggishly", "puutarhatonttuvarkaudessakin"]
    assert language.detect(invented)["language"].tolist() == ["de", "en", "fi"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  ",
        None,
        np.nan,
        pd.NA,
        110,
        "12.345 €",
        "🚓🚓",
        "警察が目撃者を探す",
        "شرطة",
        "新型iPad発売が決定した",
    ],
)
def test_undetermined(text):
    assert language.detect([text]).to_numpy().tolist() == [["und", 0]]


def test_no_text_in_an_unknown_script_is_mistaken_for_a_listed_word():
    texts = ["警" * length for length in range(1, 3000)]
    assert set(language.detect(texts)["language"]) == {"und"}


@given(st.one_of(LETTERS, st.sampled_from(list(WITNESSES.values()))))
def test_case_and_unicode_form_change_nothing(text):
    forms = [text, text.upper(), text.lower(), text.title(), unicodedata.normalize("NFD", text)]
    assert len(language.detect(forms).drop_duplicates()) == 1


def test_soft_hyphens_do_not_cut_words():
    assert len(language.detect(["Bahnhof", "Bahn\xadhof"]).drop_duplicates()) == 1


@given(st.lists(st.one_of(st.none(), st.text(), LETTERS), min_size=1, max_size=8))
def test_a_batch_changes_nothing(texts):
    alone = pd.concat([language.detect([text]) for text in texts] * 200, ignore_index=True)
    pd.testing.assert_frame_equal(language.detect(texts * 200), alone, check_exact=True)
    assert alone["confidence"].between(0, 1).all()


def test_long_texts_and_long_runs_of_empty_ones():
    texts = [*[""] * 10_000, "Zeugen gesucht " * 20_000, "a " * 9_000, "ﬃß" * 50_000, "Police are looking"]
    found = language.detect(texts)["language"]
    assert (found.iloc[0], found.iloc[-4], found.iloc[-1]) == ("und", "de", "en")


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(ShitlibError, match="longer than"):
        language.detect(["a" * (reading.LONGEST_TEXT + 1)])


@pytest.mark.parametrize("dtype", ["str", "string[python]", object, "category"])
def test_a_series_keeps_its_index(dtype):
    texts = pd.Series(["left out", WITNESSES["fr"], None, WITNESSES["de"]], [1, 7, 7, 3], dtype).iloc[1:]
    found = language.detect(texts)
    assert found.index.tolist() == [7, 7, 3]
    assert found["language"].tolist() == ["fr", "und", "de"]


def test_other_containers():
    assert language.detect([]).shape == (0, 2)
    assert language.detect(pd.Series([], dtype="str")).shape == (0, 2)
    assert language.detect(pd.Series([np.nan]))["language"].tolist() == ["und"]
    for texts in (WITNESSES["de"], np.array([WITNESSES["de"]]), [WITNESSES["de"] + "\ud800"]):
        assert language.detect(texts)["language"].tolist() == ["de"]
    with pytest.raises(ShitlibError, match="one column"):
        language.detect(pd.DataFrame({"headline": ["Zeugen gesucht"]}))
    with pytest.raises(ShitlibError, match="type list"):
        language.detect([["Zeugen", "gesucht"]])
    with pytest.raises(ShitlibError, match="type bytes"):
        language.detect([b"Zeugen gesucht \xf4"])


def test_results_are_independent_frames():
    first = language.detect([WITNESSES["de"]])
    first.loc[0, "language"], first.columns.name = "xx", "edited"
    second = language.detect([WITNESSES["de"]])
    assert (second.loc[0, "language"], second.columns.name) == ("de", None)


def test_restricting_the_languages():
    texts = [WITNESSES["da"], WITNESSES["en"], WITNESSES["ru"]]
    assert language.detect(texts, ["NO", "en-GB"])["language"].tolist() == ["nb", "en", "und"]
    with pytest.raises(ShitlibError, match="no word list for the language 'german'"):
        language.detect(texts, ["German"])
    with pytest.raises(ShitlibError, match="empty"):
        language.detect(texts, [])


def test_confidence_is_a_probability():
    drawn = {code: trials.running_words(code, 600).split() for code in language.LANGUAGES}
    truth = np.repeat(list(drawn), 600)
    found = language.detect([word for words in drawn.values() for word in words])
    right = found["language"] == truth
    for _, band in found["confidence"].groupby(pd.cut(found["confidence"], [0.2, 0.5, 0.9, 1])):
        assert right[band.index].mean() == pytest.approx(band.mean(), abs=0.1)


def test_accuracy_on_real_short_texts(real_data):
    table = pd.read_parquet(real_data / "language" / "short_texts.parquet")
    right = (language.detect(table["text"])["language"] == table["language"]).groupby(table["kind"]).mean()
    assert (right >= pd.Series({"first5": 0.977, "pair": 0.948, "sentence": 0.996, "word": 0.84})).all()


def test_a_new_process_detects_without_loading_the_compiler():
    language.detect(["Zeugen gesucht"])
    program = "import sys; from shitlib import language; language.detect(['Zeugen']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert {"numba", "numba.np.arraymath"} & set(loaded.stdout.split()) == {"numba"}
