import re
import textwrap
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import split
from shitlib.errors import ShitlibError
from shitlib.split import contamination

LONG = "Der müde Bäcker trug am Morgen drei große Körbe über die Straße zum Markt."
SHORT = "Die Tuba bleibt verschwunden."
BENCHMARK = [LONG, SHORT, "Vielen Dank!", "Dr. No kommt."]


def reasons(texts, benchmark=BENCHMARK, **keywords):
    return split.decontaminate(texts, benchmark, **keywords)["reason"].fillna("").tolist()


@pytest.mark.parametrize(
    "disguise",
    [
        str,
        str.upper,
        lambda text: textwrap.fill(text, 13).replace("\n", "\r\n  "),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: f"»{text[:-1]}«",
        lambda text: text.replace("an", "a\u00adn").replace(" ", "\u00a0"),
        lambda text: re.sub(r"([a-z]{2})([a-z]{2})", "\\1-\n\\2", text),
    ],
)
def test_a_disguised_copy_is_exact(disguise):
    found = split.decontaminate(map(disguise, BENCHMARK), BENCHMARK)
    assert found["reason"].tolist() == ["exact"] * 4
    assert found["match"].tolist() == [0, 1, 2, 3]


def test_eight_words_in_a_row_count_and_seven_do_not():
    words = LONG.split()
    texts = [" ".join(["Gestern", *words[2:end], "hinaus"]) for end in (10, 9)]
    assert reasons(texts) == ["8-gram", ""]


def test_the_same_words_in_another_order_are_clean():
    assert reasons([" ".join(reversed(text.split())) for text in BENCHMARK]) == [""] * 4


def test_a_run_does_not_reach_from_one_text_into_the_next():
    words = LONG.split()
    assert reasons([" ".join(words[:7]), " ".join(words[7:])]) == ["", ""]


def test_a_short_sentence_is_found_inside_a_longer_text():
    assert reasons(["Wie man hört die tuba bleibt verschwunden bis heute"]) == ["exact"]


def test_three_words_or_fewer_count_only_as_a_whole_sentence():
    texts = [
        "Das war alles. Vielen Dank! Bis bald.",
        "Achtung! Dr. No kommt. Lauft.",
        "Vielen Dank für nichts.",
    ]
    assert reasons(texts) == ["exact", "exact", ""]


def test_texts_without_words_match_nothing():
    assert reasons(["", None, "...", float("nan")], ["", "?!", None]) == [""] * 4


def test_every_version_of_a_benchmark_article_is_out():
    articles = ["Alter Markt", "alter_markt ", "C++", None, ""]
    found = reasons(
        ["Etwas anderes."] * 5, articles=articles, benchmark_articles=["Alter Markt", "C", None, ""]
    )
    assert found == ["article", "article", "", "", ""]


def test_tables_bring_their_texts_articles_and_sources():
    pairs = pd.DataFrame(
        {
            "Title": ["Tuba", "Korb", "Mond", "Mond"],
            "before": ["Ganz harmlos.", "Auch harmlos.", "Die Tuba bleibt verschwunden", "Sauber."],
            "after": ["Ganz harmlos!", f"Nun ja: {LONG}", "Weg.", "Sauber!"],
            "source": ["wiki", "wiki", "forum", None],
        },
        index=[7, 7, 3, 1],
    )
    found = split.decontaminate(pairs, pd.DataFrame({"title": ["Tuba", "Brot"], "text": [SHORT, LONG]}))
    assert found.index.tolist() == [7, 7, 3, 1]
    assert found["reason"].fillna("").tolist() == ["article", "8-gram", "exact", ""]
    report = split.report(found)
    assert report.drop(columns="share").T.to_dict("list") == {
        "forum": [1, 1, 0, 0, 1],
        "unnamed": [1, 0, 0, 0, 0],
        "wiki": [2, 0, 1, 1, 2],
    }


def test_empty_input():
    assert reasons([]) == []
    assert reasons([LONG], []) == [""]
    assert split.report(split.decontaminate([], [])).empty


@pytest.mark.parametrize(
    ("texts", "keywords", "cause"),
    [
        (["a"], {"articles": ["x"]}, "needs both"),
        (["a"], {"articles": ["x", "y"], "benchmark_articles": ["x"]}, "2 articles for 1 texts"),
        (pd.DataFrame({"body": ["a"]}), {}, "needs one of the columns"),
        (None, {}, "list of texts"),
        ([("Titel", "Ein Satz")], {}, "tuple"),
    ],
)
def test_unusable_input_names_the_cause(texts, keywords, cause):
    with pytest.raises(ShitlibError, match=cause):
        split.decontaminate(texts, BENCHMARK, **keywords)


def test_batches_make_no_difference(monkeypatch):
    texts = ["Nichts.", LONG, "Vielen Dank!", None, f"Und {LONG}"] * 3
    whole = split.decontaminate(texts, BENCHMARK)
    monkeypatch.setattr(contamination, "BATCH", 2)
    pd.testing.assert_frame_equal(split.decontaminate(texts, BENCHMARK), whole)


sentences = st.lists(st.lists(st.sampled_from("ab"), max_size=12).map("".join), max_size=12)


@given(sentences, sentences)
def test_agrees_with_a_plain_search(texts, benchmark):
    """Each letter stands for a word."""
    found = split.decontaminate(map(" ".join, texts), map(" ".join, benchmark))
    runs = {item[at : at + 8] for item in benchmark for at in range(len(item) - 7)}
    quotations = [item for item in benchmark if 4 <= len(item) < 8]
    exact = [bool(text) and (text in benchmark or any(item in text for item in quotations)) for text in texts]
    assert found["exact"].tolist() == exact
    assert found["8-gram"].tolist() == [any(run in text for run in runs) for text in texts]
