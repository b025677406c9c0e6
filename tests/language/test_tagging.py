from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import language
from shitlib.errors import ShitlibError
from shitlib.language import tagging, trials


def tags(text, languages=None):
    return " ".join(language.tag([text.split()], languages)[0])


@pytest.mark.parametrize("recase", [str, str.upper, str.lower])
def test_switches_are_found(recase):
    assert tags(recase("Sein Vortrag war honestly pretty boring aber kurz")) == "de de de en en en de de"
    assert tags(recase("They asked for my Meldebescheinigung again")) == "en en en en de en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Crash auf der A3", "de"),
        ("Crash auf der A 3", "de"),
        ("Stalker festgenommen", "de"),
        ("Er blieb still , 20 Minuten lang !", "de"),
        ("Old habits die hard", "en"),
        ("La police recherche des témoins", "fr"),
    ],
)
def test_text_in_one_language_is_not_split(text, code):
    assert set(tags(text).split()) == {code}


def test_plain_sentences_are_not_split():
    plain = trials.examples("plain")
    assert [set(own) for own in language.tag(plain["text"].str.split())] == [{c} for c in plain["language"]]


def test_other_languages_can_be_named():
    assert tags("Er sagte nur je voudrais dormir und verschwand", ["de", "fr"]) == "de de de fr fr fr de de"
    assert tags("Police seek witnesses", ["de"]) == "de de de"


def test_words_without_a_language():
    sentences = [[], ["12", "!"], None, ["警察", "sucht", None, "Zeugen"]]
    assert language.tag(sentences) == [[], ["und", "und"], [], ["und", "de", "de", "de"]]
    assert language.tag([]) == []
    with pytest.raises(ShitlibError, match="list of words"):
        language.tag(["Zeugen gesucht"])


@given(
    st.lists(st.lists(st.one_of(st.text(), st.sampled_from(["the", "und", "witness", "Zeuge"])), max_size=6))
)
def test_one_tag_per_word_whatever_the_batch(sentences):
    tagged = language.tag(sentences)
    assert list(map(len, tagged)) == list(map(len, sentences))
    assert tagged == [language.tag([words])[0] for words in sentences]


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 3)), min_size=1, max_size=7))
def test_viterbi_finds_a_best_path(words):
    gains, switches = map(list, zip(*words, strict=True))

    def worth(path):
        paid = sum(switches[i] for i in range(1, len(path)) if path[i] != path[i - 1])
        return sum(gain for gain, guest in zip(gains, path, strict=True) if guest) - paid

    assert worth(tagging._viterbi(gains, switches)) == max(map(worth, product([0, 1], repeat=len(words))))
