import numpy as np
import pytest

from shitlib.sample import stories
from shitlib.sample.grammar import Scene

WORDS = {
    "who": "m Zeuge(n), Unbekannt~; f Nachbarin; n Kind; p Diebe(n)",
    "ride": "m Reisebus, Kombi; f Kutsche",
    "owner": "m Mann; f Frau",
    "deed": "Raub :: geraubt\nBetrug :: betrogen",
}


def told(template):
    return set(Scene(300, WORDS, {}, np.random.RandomState(0)).tell(template))


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (
            "{ein alt~ who}",
            "ein alter Zeuge, ein alter Unbekannter, eine alte Nachbarin, ein altes Kind, alte Diebe",
        ),
        ("{den who}", "den Zeugen, den Unbekannten, die Nachbarin, das Kind, die Diebe"),
        ("{dat who}", "Zeugen, Unbekanntem, Nachbarin, Kind, Dieben"),
        ("{zum who}", "zum Zeugen, zum Unbekannten, zur Nachbarin, zum Kind, zu den Dieben"),
        ("{eines rot~ ride}", "eines roten Reisebusses, eines roten Kombis, einer roten Kutsche"),
        ("{er who} {who: lief/liefen}", "er lief, sie lief, es lief, sie liefen"),
        ("{der [8..9]-Jährig~ =owner}", "der 8-Jährige, der 9-Jährige, die 8-Jährige, die 9-Jährige"),
        ("{owner} {seinem =owner of owner}", "Mann seinem, Frau ihrer"),
        ("{owner} [owner: Otto|Ute]", "Mann Otto, Frau Ute"),
        ("{deed} {deed.1}", "Raub geraubt, Betrug betrogen"),
        ("a[|b[c|d]]", "a, abc, abd"),
    ],
)
def test_templates(template, expected):
    assert told(template) == set(expected.split(", "))


def test_an_open_bracket_is_an_error():
    with pytest.raises(ValueError, match="Unbalanced"):
        told("a [b|c")


def test_every_story_can_be_told_in_many_ways():
    random = np.random.RandomState(0)
    facts = stories.names(400, random) | {name: np.full(400, name, object) for name in ("day", "date")}
    catalogue = stories.catalogue()
    assert len({story["name"] for story in catalogue}) == len(catalogue) >= 80
    for story in catalogue:
        headlines, teasers = stories.tell(
            story, Scene(400, stories.material("words.toml") | story, facts, random)
        )
        assert len(set(headlines)) > 100, story["name"]
        assert len(set(teasers)) > 350, story["name"]
        assert all(teasers), story["name"]
