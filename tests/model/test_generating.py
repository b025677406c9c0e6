import re

import pytest

from shitlib import duplicates, model, privacy
from shitlib.errors import ShitlibError
from shitlib.model import decoding, quality, tree
from shitlib.model.examples import ask_headline
from shitlib.model.keywords import keywords
from shitlib.model.playground import playground


def test_headlines_are_new_distinct_and_labelled(shitifier, releases):
    frame = shitifier.generate(200, seed=1)
    assert frame["headline"].nunique() == 200
    assert set(frame["notice"]) == {model.NOTICE}
    known = releases["headline"].tolist()
    pairs = duplicates.pairs([*known, *frame["headline"]])
    assert pairs.query(f"left < {len(known)} <= right").empty
    assert frame.attrs["held_back"]["copy"] > 0


def test_answers_that_never_end_stay_within_the_memory_allowed(shitifier, monkeypatch):
    sizes, grow = [], tree.Tree.grow

    def measured(self, parents):
        nodes = grow(self, parents)
        sizes.append(self.memory.nbytes)
        return nodes

    monkeypatch.setattr(decoding, "TREE_BYTES", 2**24)
    monkeypatch.setattr(tree.Tree, "grow", measured)
    sampler = shitifier._sampler(50.0, 1.0, 0, 20)
    answers = shitifier.decoder.answer([ask_headline()] * 2000, [()] * 2000, sampler)
    assert sum(len(answer.tokens) for answer in answers) > 35_000
    assert max(sizes) < 1.3 * 2**24


def test_a_seed_repeats_and_no_seed_varies(shitifier):
    assert shitifier.generate(8, seed=3).equals(shitifier.generate(8, seed=3))
    assert not shitifier.generate(8).equals(shitifier.generate(8))


def test_start_and_containing_keep_whole_words(shitifier):
    headlines = shitifier.generate(10, start="Frecher Dieb", containing="Giraffe", seed=0)["headline"]
    assert len(headlines) == 10
    assert all(re.match(r"Frecher Dieb\b.*\bGiraffe\b", line) for line in headlines)


def test_a_word_is_not_just_put_first(shitifier):
    headlines = shitifier.generate(20, containing="verletzt", seed=0)["headline"]
    assert headlines.str.contains(r".\bverletzt\b").all()


def test_headlines_take_up_a_long_text(shitifier):
    post = "Mein Sauerteig ist aus der Schüssel gekrochen. Die Küche klebt. " * 500
    headlines = shitifier.generate(10, about=post, seed=0)["headline"]
    assert len(headlines) == 10
    assert headlines.str.contains("|".join(keywords(post))).all()


def test_a_foreign_text_is_not_copied_in_runs(shitifier):
    post = "Der rot-rote Senat plant die Einführung einer Datei, in der er sechzehn Merkmale speichert."
    runs = [" ".join(post.split()[first : first + 4]) for first in range(len(post.split()) - 3)]
    headlines = shitifier.generate(20, about=post, seed=0)["headline"]
    assert len(headlines) == 20
    assert sum(any(run in line for run in runs) for line in headlines) <= 2


def test_a_category_steers_and_an_unknown_one_is_an_error(shitifier, releases):
    def words(lines):
        return set(" ".join(lines).split())

    first, second = releases["category"].value_counts().index[:2]
    own = words(releases.query("category == @first")["headline"]) - words(
        releases.query("category != @first")["headline"]
    )
    asked, other = (
        words(shitifier.generate(100, category=c.upper(), seed=0)["headline"]) for c in (first, second)
    )
    assert len(asked & own) > len(other & own)
    with pytest.raises(ShitlibError, match=first):
        shitifier.generate(1, category="Raumfahrt")


def test_real_places_appear_only_when_typed(releases, tmp_path):
    leaky = releases[["headline"]].head(600).copy()
    leaky["headline"] += [" in Gelsenkirchen", ""] * 300
    trained = model.train(leaky, tmp_path, steps=40)
    frame = trained.generate(40, seed=0)
    assert frame.attrs["held_back"]["name"] > 0
    assert not frame["headline"].str.contains("Gelsenkirchen").any()
    assert not any(privacy.real_names(frame["headline"].tolist()))
    assert len(trained.generate(3, containing="Gelsenkirchen", seed=0)) == 3
    with pytest.raises(ShitlibError, match="without teasers"):
        trained.teasers(["Gans stoppt Bus"])


def test_too_few_are_returned_with_a_warning(shitifier):
    with pytest.warns(UserWarning, match="of 5 headlines"):
        assert len(shitifier.generate(5, temperature=0)) <= 1


def test_teasers_pass_the_guard(shitifier):
    frame = shitifier.teasers(["Gans stoppt Bus", "Gans stoppt Bus"], seed=0)
    assert list(frame) == ["headline", "teaser", "notice"]
    assert frame["teaser"].nunique() == 2
    assert not shitifier.guard.copies(frame["teaser"].tolist()).any()


@pytest.mark.parametrize(
    "asked",
    [
        {"n": -1},
        {"temperature": -1},
        {"top_p": 0},
        {"about": " "},
        {"about": "x" * 3_000_000},
        {"start": "ab " * 900},
    ],
)
def test_bad_requests_are_refused(shitifier, asked):
    with pytest.raises(ShitlibError):
        shitifier.generate(**asked)


def test_a_teaser_picks_its_headline_more_often_than_chance(shitifier, releases):
    shares = quality.matching(shitifier, quality.line_ups(releases, 40))
    assert shares["likelihood with the text, over that without"] > 0.5


def test_the_playground_answers_and_escapes(shitifier):
    start, *_, button, result = playground(shitifier).children
    start.value = "<b>Dieb"
    button.click()
    assert "<li>&lt;b&gt;Dieb" in result.value
    assert "Machine-made" in result.value
