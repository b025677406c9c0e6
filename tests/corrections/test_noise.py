"""Alignment, confusions, noise and traps."""

import itertools
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib.corrections import confusions, edits, noise, traps
from shitlib.corrections.noise import Noise
from shitlib.errors import ShitlibError

CLEAN = ["Die Lehrerin sagte, dass die kleinen Kinder vielleicht mit dem Fahrrad fahren."] * 200


def table(*pairs):
    return pd.DataFrame(pairs, columns=["before", "after"])


def test_tokens_are_the_same_for_both_forms_of_a_sentence():
    found = edits.tokens("Am 3. Mai kam z.B. „Dr. Öz“ (2,5 km), s. https://example.org/a?b=1.")
    assert " ".join(found) == "Am 3. Mai kam z.B. „ Dr. Öz “ ( 2,5 km ) , s. https://example.org/a?b=1 ."
    assert edits.tokens(" ".join(found)) == found


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("er sagt das es geht", "er sagt , dass es geht", [("", ",", "comma"), ("das", "dass", "spelling")]),
        (
            "ein schönes zeit",
            "eine schönes Zeit",
            [("ein", "eine", "ending"), ("zeit", "Zeit", "capitalisation")],
        ),
        ("die Fahr Karte", "die Fahrkarte", [("Fahr Karte", "Fahrkarte", "spacing")]),
        ("heute es ist kalt", "heute ist es kalt", [("es ist", "ist es", "order")]),
        ("zum Artz !", "zum Arzt .", [("Artz", "Arzt", "spelling"), ("!", ".", "punctuation")]),
        ("er geht zu Schule", "er geht in die Schule", [("zu", "in", "word"), ("", "die", "word")]),
    ],
)
def test_alignment_pairs_like_with_like(before, after, expected):
    changes = edits.align(before.split(), after.split())
    assert [(" ".join(old), " ".join(new), edits.kind(old, new)) for _, old, new in changes] == expected


some_words = st.lists(st.sampled_from(["der", "die", "Haus", "haus", "Tür", "Haustür", ","]), max_size=9)


@given(some_words, some_words)
def test_the_changes_lead_from_one_sentence_to_the_other(before, after):
    result = list(before)
    for start, old, new in reversed(edits.align(before, after)):
        assert tuple(result[start : start + len(old)]) == old != new
        result[start : start + len(old)] = new
    assert result == after


def test_confusions_are_counted_with_their_chances():
    pairs = table(*[("Seid wann?", "Seit wann?")] * 2, ("Seit heute", "Seit heute."), ("Seit", None))
    assert confusions.count(pairs).to_numpy().tolist() == [
        ["Seid", "Seit", "spelling", 2, 3],
        ["", ".", "punctuation", 1, 1],
    ]
    assert confusions.count(table()).empty
    with pytest.raises(ShitlibError, match="before and after"):
        confusions.count(pd.DataFrame({"text": ["a"]}))


@pytest.mark.parametrize(
    "content",
    [
        "grüse;grüße\n",
        "richtig;falsch\ngrüße;grüse",
        "Wrong\tRight\r\n\r\ngrüse\tgrüße",
        '"grüse", "grüße",\n,,\n',
    ],
)
def test_a_list_of_misspellings_as_users_save_it(tmp_path, content):
    (path := tmp_path / "list.txt").write_bytes(content.encode("cp1252"))
    assert confusions.read(path)[["wrong", "right"]].to_numpy().tolist() == [["grüse", "grüße"]]
    path.write_text("a;b\nnur eines\n")
    with pytest.raises(ShitlibError, match="Line 2"):
        confusions.read(path)


def test_the_seed_decides_the_noise():
    first, again, other = (Noise(seed=seed).pairs(CLEAN) for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert first["after"].tolist() == CLEAN
    assert next(Noise(seed=1).stream(itertools.cycle(CLEAN)))[:200].equals(first)


@pytest.mark.parametrize(
    ("maker", "kind"),
    [
        ("comma", "comma"),
        ("capitalisation", "capitalisation"),
        ("phonetic", "spelling"),
        ("ending", "ending"),
    ],
)
def test_each_maker_makes_its_kind_of_error(maker, kind):
    assert confusions.mix(made=Noise(mix={maker: 1}).pairs(CLEAN)).loc[kind, "made"] > 0.75


def test_noise_follows_the_counts_and_the_rate():
    counted = confusions.count(table(*[("das Farad", "das Fahrrad")] * 9, ("das Fahrat", "das Fahrrad")))
    made = confusions.count(Noise(counted, mix={"learned": 1}).pairs(CLEAN)).set_index("wrong")["count"]
    assert set(made.index) == {"Farad", "Fahrat"} and made["Farad"] > 4 * made["Fahrat"]
    assert 0.07 < confusions.count(Noise(rate=0.1).pairs(CLEAN))["count"].sum() / (12 * len(CLEAN)) < 0.12
    assert Noise(rate=0).pairs(CLEAN)["before"].tolist() == CLEAN


@given(st.text("aßiÄ ,.„1"), st.integers(0, 99))
def test_noise_spares_numbers_and_addresses(text, seed):
    made = Noise(rate=1, seed=seed)
    assert re.findall(r"\d", made(text)) == re.findall(r"\d", text)
    assert (
        "https://example.org/der-weg"
        in made(f"{text} https://example.org/der-weg {text}").replace(",", " ").split()
    )


def test_noise_leaves_a_tokenised_sentence_tokenised():
    made = Noise(rate=0.3).pairs([" ".join(edits.tokens(sentence)) for sentence in CLEAN])
    assert not made["before"].str.contains(r"\S,").any()


@pytest.mark.parametrize(
    "options",
    [{"rate": 2}, {"mix": {"kommas": 1}}, {"mix": {"learned": 1}}, {"mix": {**noise.MIX, "typo": -0.1}}],
)
def test_impossible_noise_is_refused(options):
    with pytest.raises(ShitlibError):
        Noise(**options)


def test_traps_are_the_most_suspicious_sentences_unchanged():
    trap = "Er weiß, dass das das Essen ist, und seid ihr größer als wir?"
    found = traps.select(["Hunde bellen laut.", "Er ist größer als sie.", trap, trap], n=5)
    assert found["before"].tolist() == found["after"].tolist() == [trap, "Er ist größer als sie."]
    assert "das das (doubled)" in found["why"][0]
    counted = confusions.count(table(*[("Wir bellen", "Wir bauen"), ("Sie bauen", "Sie bellen")] * 2))
    assert traps.select(["Hunde bellen laut."], counted)["why"].tolist() == ["bellen (confusable)"]
