import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch.nn import functional as F

from shitlib.model import examples
from shitlib.model.baselines import STOP, KneserNey
from shitlib.model.counts import ORDERS, Counts
from shitlib.model.decoding import Decoder
from shitlib.model.guard import NEAR_COPY, Guard
from shitlib.model.keywords import keywords
from shitlib.model.sampling import Sampler
from shitlib.model.tokeniser import END, HEADLINE, MARKS, Tokeniser
from shitlib.model.tree import ROOT, Tree
from shitlib.transformer import Dropout
from shitlib.transformer.hardware import precision

TEXTS = ["Gans stoppt Verkehr", "Größere Gans stoppt Bus", "Bus stoppt für Gans"] * 5
SUBWORDS, CHARACTERS = Tokeniser.train(TEXTS, 300), Tokeniser.train(TEXTS, 300, characters=True)


@given(st.text())
def test_any_text_survives_both_tokenisers(line):
    for tokeniser in (SUBWORDS, CHARACTERS):
        (tokens,) = tokeniser.encode([line])
        assert tokeniser.decode(tokens) == line
        assert all(token >= MARKS for token in tokens)


def test_characters_are_one_token_each_and_subwords_fewer():
    assert len(CHARACTERS.encode(["Größere"])[0]) == len(" Größere")
    assert len(SUBWORDS.encode(["Gans stoppt"])[0]) == 2


@given(st.lists(st.integers(1, 16)))
def test_packing_places_every_example_once(lengths):
    lines = examples.pack(lengths, 16)
    assert sorted(position for line in lines for position in line) == list(range(len(lengths)))
    assert all(sum(lengths[position] for position in line) <= 16 for line in lines)


@given(st.integers(1, 40), st.integers(0, 40), st.floats(0, 1), st.booleans())
def test_every_example_fits_its_context(headline, teaser, form, labelled):
    prompt, answer = examples.pose(examples.Row([7] * headline, [8] * teaser, 9), 16, form, labelled)
    assert answer and len(prompt.tokens) + len(answer) <= 17


def test_packed_examples_do_not_see_each_other(shitifier):
    alone = shitifier.network(torch.tensor([[HEADLINE, 50, 60]]), torch.tensor([[0, 1, 2]]))
    packed = shitifier.network(
        torch.tensor([[HEADLINE, 99, HEADLINE, 50, 60]]), torch.tensor([[0, 1, 0, 1, 2]])
    )
    assert torch.allclose(alone, packed[:, 2:], atol=1e-4)


def test_the_fused_loss_has_the_gradients_of_the_plain_one(shitifier):
    network, generator = shitifier.network, torch.Generator().manual_seed(0)
    tokens, targets = torch.randint(MARKS, 300, (2, 20, 16), generator=generator)
    positions, weights = torch.arange(16).expand(20, -1), torch.rand(320, generator=generator)
    scores = (network(tokens, positions) @ network.head.T).flatten(0, 1)
    plain = F.cross_entropy(scores, targets.flatten(), reduction="none") @ weights / weights.sum()
    fused = network.loss(tokens, positions, targets, weights)
    assert fused.item() == pytest.approx(plain.item(), rel=1e-4)
    ends = [network.head, network.embedding]
    for ours, theirs in zip(torch.autograd.grad(fused, ends), torch.autograd.grad(plain, ends), strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)


def test_cached_decoding_equals_one_pass_whatever_the_batch(shitifier):
    alone = shitifier.network_alone()
    headlines = ["Gans stoppt Verkehr", "Zeugen gesucht", "Dieb " * 200 + "gefasst"]
    texts = ["Eine Gans stand am Montag auf der Straße.", "", "Kurz."]
    for headline, about, bits in zip(headlines, texts, alone.bits(headlines, texts), strict=True):
        asked, answer = shitifier.tokeniser.encode([about, headline])
        prompt = examples.ask_headline(about=asked).tokens
        tokens = torch.tensor([*prompt, *answer, END])
        states = alone.network(tokens[None, :-1], torch.arange(len(tokens) - 1)[None])[0]
        nats = F.cross_entropy(states @ alone.network.head.T, tokens[1:], reduction="none")[len(prompt) - 1 :]
        assert bits == pytest.approx(nats.sum().item() / np.log(2), rel=1e-3)


def test_the_mixture_is_a_distribution_and_the_gate_learns_from_the_same(shitifier):
    asked, answer = shitifier.tokeniser.encode(
        ["Die Polizei sucht Zeugen nach Unfall.", "Polizei sucht Zeugen"]
    )
    prompt = examples.ask_headline(shitifier.tokeniser.size, asked)
    everything = range(len(shitifier.network.head))
    (scored,) = shitifier.decoder.answer([prompt], [answer], watch=everything)
    assert scored.watched.sum(1) == pytest.approx(1, abs=1e-4)
    lessons = shitifier.decoder.lessons([prompt], [answer])
    mixed = [(shitifier.mixer.gate(*lesson[:2]) * lesson.chances).sum().item() for lesson in lessons]
    assert -np.log2(mixed) == pytest.approx(scored.bits, abs=1e-3)


def test_counts_forget_a_context_that_was_seen_once():
    counts = Counts.of({HEADLINE: [(HEADLINE, 10, 11, END), (HEADLINE, 10, 12, END)]})

    def find(*recent):
        return counts.find(np.array([[*recent, *[0] * max(ORDERS)]]), np.array([HEADLINE]))

    network = np.zeros((1, 20), np.float32)
    network[0, 11:14] = 0.09, 0.01, 0.9
    (chances,) = counts.consult(find(10, HEADLINE), network).chances(np.array([0]), np.array([11]))
    assert chances == pytest.approx([0.5] * len(ORDERS) + [0.75] * len(ORDERS), abs=1e-4)
    assert not find(11, 10, HEADLINE).any()


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [
        (1, 1, [0.15, 0.5, 0.05, 0.3]),
        (1, 0.7, [0, 0.625, 0, 0.375]),
        (0.5, 1, [0.062, 0.685, 0.007, 0.247]),
        (0, 1, [0, 1, 0, 0]),
    ],
)
def test_sampling_follows_temperature_and_top_p(temperature, top_p, expected):
    assert drawn_shares([0.15, 0.5, 0.05, 0.3], temperature, top_p) == pytest.approx(expected, abs=0.002)


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=40, unique=True), st.floats(0.01, 0.99))
def test_top_p_keeps_what_a_sort_would_keep(weights, top_p):
    chances = np.array(weights) / sum(weights)
    likelier = np.array([chances[chances > chance].sum() for chance in chances])
    assume(np.abs(likelier - top_p).min() > 1e-4)
    kept = chances * (likelier < top_p)
    assert drawn_shares(chances, 1, top_p) == pytest.approx(kept / kept.sum(), abs=0.002)


def drawn_shares(chances, temperature, top_p, draws=1000):
    every = torch.ones(len(chances))
    sampler = Sampler(np.random.default_rng(0), 1, every, every, temperature, top_p)
    rows, dice = np.zeros(draws, np.int64), (np.arange(draws) + 0.5) / draws
    drawn = sampler.draw(torch.tensor(np.array([chances], np.float32)), torch.tensor([False]), rows, dice)
    return np.bincount(drawn, minlength=len(chances)) / draws


def test_drawn_answers_have_the_score_that_scoring_gives_them_on_any_threads(shitifier):
    prompts = [examples.ask_headline(), examples.ask_headline(about=[50, 60, 70])] * 600
    given = [[], [], [80], [80, 90]] * 300

    def draw(threads):
        sampler = shitifier._sampler(1.0, 1.0, 0, 30)
        return Decoder(shitifier.network, shitifier.mixer, threads, rough=True).answer(
            prompts, given, sampler
        )

    drawn = draw(1)
    assert [answer.tokens for answer in drawn] == [answer.tokens for answer in draw(3)]
    assert all(answer.tokens[: len(start)] == start for answer, start in zip(drawn, given, strict=True))
    for prompt, answer in list(zip(prompts, drawn, strict=True))[::41]:
        (alone,) = shitifier.decoder.answer([prompt], [answer.tokens])
        # In bulk, answers are drawn in 16 bits where the processor has them.
        assert answer.bits == pytest.approx(alone.bits, abs=0.25)


def test_a_tree_keeps_its_nodes_when_it_outgrows_its_room():
    tree = Tree(layers=1, width=2, capacity=2)
    tree.memory[:, tree.grow(np.array([ROOT, 0]))] = 7
    assert tree.grow(np.array([1, 1, 0])).tolist() == [2, 3, 4]
    assert (tree.memory[:, :2] == 7).all() and tree.memory.shape[1] >= 5


def test_sixteen_bits_give_nearly_the_gradients_of_thirty_two(shitifier):
    network, generator = shitifier.network, torch.Generator().manual_seed(0)
    tokens, targets = torch.randint(MARKS, 300, (2, 4, 16), generator=generator)
    found = []
    for bfloat16 in (False, True):
        with precision("cpu", bfloat16):
            loss = network.loss(tokens, torch.arange(16).expand(4, -1), targets, torch.ones(64))
        found.append(torch.autograd.grad(loss, list(network.parameters())))
    assert all(F.cosine_similarity(a.flatten(), b.flatten(), 0) > 0.98 for a, b in zip(*found, strict=True))
    assert not torch.equal(found[0][0], found[1][0])


def test_dropout_loses_its_share_and_keeps_the_mean():
    dropped = Dropout(0.25, torch.Generator().manual_seed(0))(torch.ones(301, 99))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


SENTENCES = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=8).map(" ".join), min_size=1)


@given(SENTENCES, SENTENCES, SENTENCES)
def test_the_guard_agrees_with_brute_force(first, second, drafts):
    def alike(one, other):
        left, right = ({line[i : i + 5] for i in range(0, len(line) - 4, 2)} for line in (one, other))
        return one == other or bool(left and len(left & right) >= NEAR_COPY * len(left | right))

    guard = Guard.of(first).joined(Guard.of(second))
    assert guard.copies(drafts).tolist() == [any(alike(d, known) for known in first + second) for d in drafts]


def test_the_guard_sees_through_case_punctuation_and_a_prefix():
    guard = Guard.of(["Zoo: Gans stoppt Bus"])
    assert guard.copies(["GANS stoppt Bus!", "Markt: Gans stoppt Bus", "Bus stoppt Gans"]).tolist() == [
        True,
        True,
        False,
    ]


def test_keywords_are_the_nouns_that_a_text_returns_to():
    found = keywords("Am Montag backte ich Sauerteig. Leider ging der Sauerteig im Ofen nicht auf.")
    assert next(iter(found)) == "Sauerteig"
    assert "Ofen" in found
    assert not {"Am", "Montag", "ging"} & set(found)


@pytest.mark.parametrize("context", ["", "Gan", "xyz"])
def test_the_baseline_spends_no_more_than_all_its_probability(context):
    baseline = KneserNey(TEXTS, 4)
    assert 0.7 < sum(baseline.chance(context, letter) for letter in {*"".join(TEXTS), STOP}) <= 1
    assert baseline.bits_per_char(TEXTS) < KneserNey(TEXTS, 1).bits_per_char(TEXTS)
