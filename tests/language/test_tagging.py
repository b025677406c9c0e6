from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from shitlib import language
from shitlib.errors import ShitlibError
from shitlib.language import switching, trials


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


@given(st.integers(1, 6).flatmap(lambda size: arrays(np.int8, (size, 5), elements=st.integers(-5, 5))))
def test_forward_backward_agrees_with_counting_all_paths(scores):
    evidence, guests, switches = (
        part.astype(float) for part in (scores[:, 0], scores[:, 1:3], scores[:, 3:])
    )
    paths = np.array(list(product([0, 1], repeat=len(scores))))

    def worth(path, host):
        paid = sum(switches[i, path[i]] for i in range(1, len(path)) if path[i] != path[i - 1])
        return evidence @ path + guests[path != host, 1 - host].sum() + paid

    odds = np.exp([worth(path, 0) for path in paths]) + np.exp([worth(path, 1) for path in paths])
    chances, leads, wholes = switching.weigh(evidence, guests, switches, np.array([0, len(scores)]))
    assert chances == pytest.approx(odds @ paths / odds.sum())
    assert leads[0] == pytest.approx(np.log(odds.sum()) - switching.UNMIXED - np.logaddexp(0, evidence.sum()))
    assert wholes[0] == (evidence.sum() > 0)


def test_a_word_that_both_languages_share_stays_with_its_clause():
    assert tags("Das ewige overthinking in Verbindung mit dem Wetter nervt") == "de de en de de de de de de"
