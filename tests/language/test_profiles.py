import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib.errors import ShitlibError
from shitlib.language import profiles, trials
from shitlib.plots import language as plots

PLAIN = trials.examples("plain")
TEXTS = dict(list(PLAIN.groupby("language")["text"]))
FITTED = trials.fit_all(TEXTS)


@pytest.mark.parametrize(
    ("text", "method", "counts"),
    [
        ("Aa a!", "letters", {"a": 2, "A": 1}),
        ("Aa a!", "bigrams", {"_a": 2, "a_": 2, "aa": 1}),
        ("Ei", "trigrams", {"_ei": 1, "ei_": 1}),
        ("Der Hund, der is", "keywords", {"der": 2, "is": 1}),
        ("Uhr", "consonants and vowels", {"_VCC": 1, "VCC_": 1}),
        ("im Haus", "affixes", {"ha-": 1, "hau-": 1, "-us": 1, "-aus": 1}),
        ("Su\u0308ß", "special characters", {"a-z": 1, "ü": 1, "ß": 1}),
    ],
)
def test_what_each_method_counts(text, method, counts):
    total = sum(counts.values())
    assert profiles.profile([text, None], method).to_dict() == {k: n / total for k, n in counts.items()}


def test_mean_word_length():
    assert profiles.profile("im im Bahnhofs", "word length").to_dict() == {"mean": 4}


def test_found_keywords_are_short_and_telling():
    found = profiles.find_keywords({"de": "in in und und Polizei Polizei ab", "en": "in in in the the"}, n=2)
    assert found == {"de": ["und", "ab"], "en": ["the", "in"]}


@given(st.text("aAbenrtäé the", max_size=30), st.sampled_from([f for f in FITTED if "found" not in f.method]))
def test_distances_are_euclidean(text, fitted):
    table, own = fitted.table.align(profiles.profile(text, fitted.method), axis=0, fill_value=0)
    expected = (table.sub(own, axis=0) ** 2).sum() ** 0.5
    assert fitted.distances([text]).iloc[0].tolist() == pytest.approx(expected.tolist(), abs=1e-6)


def test_unfit_requests():
    with pytest.raises(ShitlibError, match="no method"):
        profiles.profile("Text", "syllables")
    with pytest.raises(ShitlibError, match="nothing"):
        profiles.Profiles({"de": ["123"]})


def test_longer_texts_are_easier_and_the_figures_show_it():
    fitted = trials.fit_all({code: trials.running_words(code, 3000) for code in TEXTS})
    scores = trials.accuracy(fitted, trials.excerpts(PLAIN, [1, 13]), by="words")
    right = scores.pivot_table("right", "method", "words")
    assert (right[13] > right[1]).all()
    assert right[1].idxmax() == trials.DETECTOR
    assert scores["right"].between(scores["low"] - 1e-9, scores["high"] + 1e-9).all()
    assert [axes.get_title() for axes in plots.accuracy(scores).axes] == list(profiles.METHODS)
    english = plots.bigrams(fitted[1].table).axes[1].images[0].get_array()
    assert english[plots.AXIS.index("t"), plots.AXIS.index("h")] == fitted[1].table.loc["th", "en"]


def test_the_evidence_figure_shows_every_row():
    figure = plots.evidence(pd.Series([-500, -3, 9, 9.5, float("inf")]), threshold=9)
    assert [sum(bar.get_height() for bar in bars) for bars in figure.axes[0].containers] == [3, 2]


@pytest.mark.parametrize("code", ["de", "en"])
def test_profiles_of_real_books_match_the_published_ones(real_data, code):
    folder = real_data / "language"
    books = [gzip.decompress(path.read_bytes()).decode() for path in folder.glob(f"books/{code}_*.gz")]
    published = pd.read_csv(folder / "published_profiles.csv", keep_default_na=False)
    # The post counted no bigram at the edge of a word.
    published = published[(published["language"] == code) & ~published["token"].str.contains("_")]
    for kind in ("letter", "bigram"):
        theirs = published[published["kind"] == kind].set_index("token")["count"]
        assert profiles.profile(books, f"{kind}s").reindex(theirs.index, fill_value=0).corr(theirs) >= 0.98
