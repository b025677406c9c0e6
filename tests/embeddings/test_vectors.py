import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import embeddings
from shitlib.embeddings import stories
from shitlib.errors import ShitlibError
from shitlib.plots import embeddings as plots

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = [f"w{number}" for number in range(40)]
RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(RANDOM.choice(WORDS, length)) for length in [*RANDOM.integers(1, 12, 60), 0, 300]]


def build(folder, seed):
    """A tiny encoder with random weights."""
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return build(tmp_path_factory.mktemp("encoder"), 0)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the network."""
    from shitlib.embeddings.encoder import Encoder

    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts))
    return seen


def test_vectors_are_the_mean_of_the_padded_model(model):
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(model),
        transformers.AutoModel.from_pretrained(model),
    )
    tokens = tokenizer(TEXTS, padding="max_length", max_length=128, truncation=True, return_tensors="pt")
    summed = (network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
    vectors = embeddings.embed(TEXTS, model)
    assert vectors.dtype == np.float32
    assert len(np.unique(vectors, axis=0)) == len(set(TEXTS))
    np.testing.assert_allclose(vectors, torch.nn.functional.normalize(summed).detach(), atol=1e-5)


@pytest.mark.parametrize("steady", [True, False])
def test_bits_depend_on_neither_batch_nor_order_nor_threads(model, monkeypatch, steady):
    from shitlib.embeddings import encoder

    if not steady:
        monkeypatch.setattr(encoder, "_steady_block", lambda layer: None)
    network, before = encoder.Encoder(model), torch.get_num_threads()

    def bits(texts, threads):
        torch.set_num_threads(threads)
        found = {
            text: vector.tobytes()
            for part in network.encode(texts)
            for text, vector in zip(*part, strict=True)
        }
        assert torch.get_num_threads() == threads
        torch.set_num_threads(before)
        return found

    assert bits(TEXTS, 1) == bits(TEXTS[::-1], 3) == {text: bits([text], 2)[text] for text in TEXTS}


def test_a_text_is_encoded_once_per_model(model, tmp_path, encoded):
    cache = tmp_path / "vectors.sqlite"
    first = embeddings.embed(["w1", "w2", "w1"], model, cache=cache)
    again = embeddings.embed(["w2", "w3"], shutil.copytree(model, tmp_path / "copy"), cache=cache)
    assert encoded == ["w1", "w2", "w3"]
    assert (first[1] == again[0]).all()
    other = embeddings.embed(["w2"], build(tmp_path / "copy", 1), cache=cache)
    assert (other[0] != again[0]).any()
    assert embeddings.version(model) != embeddings.version(tmp_path / "copy")


def test_without_a_file_the_process_remembers(model, encoded):
    for _ in range(2):
        embeddings.embed(["w7 w7 w7 w8 w7"], model)
    assert encoded == ["w7 w7 w7 w8 w7"]


def test_no_texts_and_missing_texts(model):
    assert embeddings.embed([], model).shape == (0, 64)
    np.testing.assert_allclose(
        np.linalg.norm(embeddings.embed([None, "\ud800"], model), axis=1), 1, atol=1e-6
    )


def test_what_is_no_model_or_no_cache_is_named(model, tmp_path):
    with pytest.raises(ShitlibError, match="no folder"):
        embeddings.embed(["w1"], tmp_path / "absent")
    with pytest.raises(ShitlibError, match="no encoder"):
        embeddings.embed(["w1"], tmp_path)
    (notes := tmp_path / "notes.md").write_text("Nicht überschreiben. " * 20, "utf-8")
    with pytest.raises(ShitlibError, match="cache"):
        embeddings.embed(["w1"], model, cache=notes)
    assert notes.read_text("utf-8").startswith("Nicht")


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.integers(0, 2), st.sampled_from([0, 1, 3, 7, np.nan])), max_size=15
    )
)
def test_tiles_find_what_brute_force_finds(rows):
    angles, outlets, days = np.array(rows).reshape(-1, 3).T
    vectors = np.stack([np.cos(angles / 4), np.sin(angles / 4)], 1).astype(np.float32)
    expected = [
        [i, j]
        for i, j in combinations(range(len(rows)), 2)
        if vectors[i] @ vectors[j] >= 0.8 and outlets[i] != outlets[j] and not abs(days[i] - days[j]) > 2
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stories, "_TILE", 4)
        found = embeddings.neighbours(vectors, 0.8, outlets=outlets, days=days, window_days=2)
    assert found[["left", "right"]].to_numpy().tolist() == expected


def test_too_many_pairs_are_refused():
    with pytest.raises(ShitlibError, match="Over 9 pairs"):
        embeddings.neighbours(np.ones((5, 1), np.float32), max_pairs=9)


def test_same_story_pairs_outlets_and_marks_duplicates(model):
    table = pd.DataFrame(
        {
            "source": ["a", "a", "b", "c", "c", "d"],
            "published": ["2025-03-03"] * 5 + ["2025-04-01"],
            "headline": ["w1 w2 w3 w4", None, "SZ Plus w1 w2 w3 w4", "w9 w8", "w9 w8", "w1 w2 w3 w4"],
        },
        index=[9] * 6,
    )
    found = embeddings.same_story(table, 0.01, model=model)
    assert found.loc[0, ["left", "right", "left_source", "right_title"]].tolist() == [
        0,
        2,
        "a",
        "w1 w2 w3 w4",
    ]
    assert sorted(found[["left", "right", "duplicate"]].to_numpy().tolist()) == [
        [0, 2, True], [0, 3, False], [0, 4, False], [2, 3, False], [2, 4, False],
    ]  # fmt: skip
    assert list(found.attrs) == ["embeddings"]
    assert plots.cosines(found).axes
    assert embeddings.same_story(table[:0], model=model).empty
