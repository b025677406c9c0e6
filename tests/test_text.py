import subprocess
import sys
import unicodedata
from itertools import groupby

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from shitlib import text

WORD = 2**64


def plain_words(title):
    folded = text.compose([title])[0].casefold()
    runs = groupby(folded, lambda char: unicodedata.category(char)[0] in "LNM")
    return ["".join(run) for is_word, run in runs if is_word]


def plain_hash(word):
    """The stored hash, spelled out with Python's own integers."""
    content, total = word.encode(), 0
    for place, start in enumerate(range(0, len(content), 8)):
        value = (int.from_bytes(content[start : start + 8], "little") + place * 0x9E3779B97F4A7C15) % WORD
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % WORD
        value = (value ^ value >> 27) * 0x94D049BB133111EB % WORD
        total += value ^ value >> 31
    return total % WORD


def per_text(hashed):
    return [part.tolist() for part in np.split(hashed.hashes, hashed.offsets[1:])[:-1]]


@given(st.lists(st.text(st.characters(exclude_categories=()) | st.sampled_from("aäß 1–„\n_"), max_size=40)))
def test_words_follow_their_definition(titles):
    expected = [[plain_hash(word) for word in plain_words(title)] for title in titles]
    assert per_text(text.words(titles)) == expected


def test_hashes_that_model_folders_store_do_not_change():
    words = text.words(["Dieb stiehlt Fahrradanhängerkupplung"])
    assert (text.HASH_VERSION, text.ngrams(words, 3).hashes.tolist()) == (1, [6130247665517271757])


def test_case_width_and_soft_hyphens_make_no_other_word():
    one, other = per_text(
        text.words(["GROSSE Ｓtraßen\u00adsperre – Café", "große straßensperre: Cafe\u0301!"])
    )
    assert one == other
    assert len(one) == 3


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=7), max_size=6), st.integers(1, 5))
def test_ngrams_are_equal_exactly_when_their_words_are(titles, n):
    grams = [[tuple(words[at : at + n]) for at in range(len(words) - n + 1)] for words in titles]
    hashes = per_text(text.ngrams(text.words(map(" ".join, titles)), n))
    both = {pair for title in zip(grams, hashes, strict=True) for pair in zip(*title, strict=True)}
    assert len(both) == len({gram for gram, _ in both}) == len({hashed for _, hashed in both})


def test_missing_texts_have_no_words():
    assert text.words(pd.Series(["zwei Wörter", None, ""], dtype="string")).sizes.tolist() == [2, 0, 0]


def test_normalising_loads_no_heavy_library():
    code = (
        "import sys; from shitlib import duplicates; duplicates.normalise(['Test']);"
        "print({'numba', 'scipy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
