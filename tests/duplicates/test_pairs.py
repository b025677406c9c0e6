import re
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shitlib import duplicates, text
from shitlib.duplicates import shingles
from shitlib.errors import ShitlibError

WORDS = st.sampled_from(["Hund", "beißt", "Mann", "im", "Park", "HUND", "Lokales:", "+++", "?"])
THRESHOLDS = st.sampled_from([0.1, 1 / 3, 0.5, 0.6, 2 / 3, 0.7, 0.75, 0.8, 0.9, 1.0])


@st.composite
def titles(draw):
    """Pieces of one sentence with a little added, so that many pairs lie near any threshold."""
    sentence = draw(st.lists(WORDS | st.sampled_from("abcdefgh"), min_size=14, max_size=14))
    piece = st.tuples(st.integers(0, 4), st.integers(0, 14), st.lists(WORDS, max_size=2))
    return [" ".join(sentence[start:end] + tail) for start, end, tail in draw(st.lists(piece, max_size=25))]


def brute_force(texts, threshold):
    sets = []
    for title in duplicates.normalise(texts):
        words = re.findall(r"[^\W_]+", title)
        sets.append(set(zip(words, words[1:], words[2:], strict=False)) or {" ".join(words) or title} - {""})
    scores = ((i, j, len(a & b) / len(a | b)) for (i, a), (j, b) in combinations(enumerate(sets), 2) if a & b)
    return [score for score in scores if score[2] >= threshold]


def listed(frame):
    return list(frame.itertuples(index=False, name=None))


@settings(max_examples=200)
@given(titles(), THRESHOLDS, st.sampled_from([5, 10**6]))
def test_pairs_equal_brute_force(texts, threshold, at_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shingles, "_TRIGRAMS_AT_ONCE", at_once)
        patch.setattr(text, "BATCH", at_once)
        assert listed(duplicates.pairs(texts, threshold)) == brute_force(texts, threshold)


@settings(max_examples=120)
@given(titles(), THRESHOLDS)
def test_groups_for_the_split_are_the_components_of_the_pairs(texts, threshold):
    expected = list(range(len(texts)))
    for left, right, _ in brute_force(texts, threshold):
        expected = [expected[left] if label == expected[right] else label for label in expected]
    grouped = duplicates.group(pd.DataFrame({"headline": texts}), threshold, for_split=True)
    assert grouped["group"].tolist() == pd.Series(expected).factorize()[0].tolist()


def test_pairs_equal_brute_force_on_real_titles(real_data):
    texts = pd.read_parquet(real_data / "headlines/police.parquet")["headline"].iloc[45_000:46_500]
    expected = brute_force(texts, 0.4)
    assert len(expected) > 100
    assert listed(duplicates.pairs(texts, 0.4)) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Raumfahrt: Rakete  erfolgreich\ngestartet", "rakete erfolgreich gestartet"),
        ("Wahl in Musterland: Lange Schlangen am Morgen", "lange schlangen am morgen"),
        ("Kriminalität:Schüsse im Park: Polizei ermittelt", "schüsse im park: polizei ermittelt"),
        ("Politik: Bürgermeister: Es bleibt dabei", "es bleibt dabei"),
        ("Bürger:innen stimmen ab", "bürger:innen stimmen ab"),
        (
            "Das hat hier noch keiner gesehen: Elch im Freibad",
            "das hat hier noch keiner gesehen: elch im freibad",
        ),
        ("+++ Eil +++: Lokales: Brücke gesperrt", "brücke gesperrt"),
        ("++ Liveticker zur Wahl: Lokale sind geöffnet ++", "lokale sind geöffnet"),
        ("„Große“ Ｓause – »toll«", '"grosse" sause - "toll"'),
        ("Sieg mit 3:1 um 20:15 Uhr", "sieg mit 3:1 um 20:15 uhr"),
        ("C++ gegen C++ im Test", "c++ gegen c++ im test"),
        ("Wetter:", "wetter:"),
        ("Wetter: ...", "wetter: ..."),
        ("+++ +++", "+++ +++"),
        (None, ""),
    ],
)
def test_normalise(title, expected):
    assert duplicates.normalise([title]) == [expected]


@given(st.text(st.sampled_from("+: a-„\n")))
def test_only_a_blank_title_becomes_empty(title):
    assert bool(duplicates.normalise([title])[0]) == bool(title.strip())


def test_rule_hits_count_changed_titles():
    hits = duplicates.rule_hits(["sport: tor", "+++ eil +++ tor", "Tor – jetzt", "tor"])
    assert hits.set_index("rule")["changed"].to_dict() == {
        "NFKC": 0, "spacing": 0, "case": 1, "quotes and dashes": 1, "plus boxes": 1, "section prefix": 1,
    }  # fmt: skip


def test_short_titles_match_only_when_equal_and_missing_ones_never():
    texts = pd.Series(["Unfall", "Schwerer Unfall", None, "UNFALL", "", None, " "], index=[7] * 7)
    assert listed(duplicates.pairs(texts, 0.1)) == [(0, 3, 1.0)]


@pytest.mark.parametrize("title", ["Immer dasselbe", "Die Polizei sucht Zeugen nach einem Unfall in Ort{}"])
def test_too_many_pairs_are_refused(title):
    texts = [title.format(number) for number in range(100)]
    assert len(duplicates.pairs(texts, max_pairs=4950)) == 4950
    with pytest.raises(ShitlibError, match="more than 4,949 pairs"):
        duplicates.pairs(texts, max_pairs=4949)


@pytest.mark.parametrize("threshold", [0, 70, float("nan")])
def test_a_threshold_out_of_range_is_refused(threshold):
    with pytest.raises(ShitlibError, match="threshold"):
        duplicates.pairs(["a b c"], threshold)
