import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib.corrections import m2
from shitlib.corrector import scoring
from shitlib.errors import ShitlibError


def sentence(source, *annotators):
    edits = [[m2.Edit(a, b, "", tuple(new.split("|"))) for a, b, new in gold] for gold in annotators]
    return m2.Sentence(tuple(source.split()), dict(enumerate(edits)))


@pytest.mark.parametrize(
    ("source", "gold", "output", "counts"),
    [
        ("a b c", [(1, 2, "x")], "a b c", (0, 0, 1)),
        ("a b c", [(1, 2, "x")], "a x c", (1, 1, 1)),
        ("a b c", [(1, 2, "x")], "a y c", (0, 1, 1)),
        ("a b c", [(1, 2, "x|y")], "a y c", (1, 1, 1)),
        ("a b c", [(1, 2, "")], "a c", (1, 1, 1)),
        ("a b c", [(0, 3, "")], "", (1, 1, 1)),
        # The annotator wrote an insertion as a replacement; a plain diff would miss the match.
        ("mit Wort .", [(1, 2, "einem Wort")], "mit einem Wort .", (1, 1, 1)),
        ("es ist gut", [(0, 2, "ist es")], "ist es gut", (1, 1, 1)),
        ("a b c", [(1, 2, ""), (2, 2, "x")], "a x c", (2, 2, 2)),
        # Changes up to two words apart count as one, and no further.
        ("a b c d", [], "x b c y", (0, 1, 0)),
        ("a b c d e", [], "x b c d y", (0, 2, 0)),
        ("a b c d e", [(0, 5, "b c d e a")], "b c d e a", (0, 2, 1)),
        ("a b", [(1, 1, ",")], "a , , b", (1, 2, 1)),
        ("a b", [(1, 1, ","), (1, 1, "x")], "a , x b", (2, 2, 2)),
    ],
)
def test_correct_proposed_and_gold_edits(source, gold, output, counts):
    assert tuple(scoring.score([output], [sentence(source, gold)]).counts[0]) == counts


def test_the_kindest_annotator_counts():
    benchmark = [sentence("a b", [(0, 1, "x")], [(1, 2, "y")], [])] * 3
    assert scoring.score(["x b", "a y", "a b"], benchmark).counts.tolist() == [
        [1, 1, 1],
        [1, 1, 1],
        [0, 0, 0],
    ]


def test_precision_weighs_more_and_the_interval_surrounds_the_score():
    score = scoring.Score(np.array([[1, 1, 2], [0, 0, 2]] * 50))
    assert (score.precision, score.recall, score.f) == (100, 25, 62.5)
    low, high = scoring.interval(score.resampled())
    assert 52 < low < score.f < high < 72


words = st.lists(st.sampled_from("abcd"), max_size=7).map(" ".join)


@given(words, words, words)
def test_no_edit_is_matched_twice(before, after, output):
    benchmark = scoring.annotate(pd.DataFrame({"before": [before], "after": [after]}))
    correct, proposed, gold = scoring.score([output], benchmark).counts[0]
    assert correct <= min(proposed, gold)
    assert (proposed == 0) == (output == before)


def test_a_wrong_number_of_sentences_is_refused():
    with pytest.raises(ShitlibError, match="2 sentences for a benchmark of 1"):
        scoring.score(["a", "b"], [sentence("a", [])])


def test_the_annotators_own_sentences_score_almost_100(real_data):
    benchmark = m2.read(real_data / "corrections/falko-merlin/fm-dev.m2")[::5]
    assert scoring.score([sentence.corrected() for sentence in benchmark], benchmark).f > 97
