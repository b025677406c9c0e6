import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import revisions

TITLES = st.lists(
    st.sampled_from(["Esel", "Esle", "im", "Park:", "12", "–", "läuft", "„weg“"]), max_size=7
).map(" ".join)


@pytest.mark.parametrize(
    ("first", "last", "kind"),
    [
        ("Drohnenattacken: Alarm im Hafen", "Drohnen-Attacken: Alarm im Hafen", "formal"),
        ('"Nie wieder" - sagt der Wirt', "„Nie wieder“ – sagt der Wirt", "formal"),
        ("Bad kostet 3.000 Euro", "Bad kostet 3000 Euro", "formal"),
        ("Neues Bad kostet 2,5 Millionen", "Neues Bad kostet 25 Millionen", "umformulierung"),
        ("Bürgermiester eröffnet Freibad", "Bürgermeister eröffnet Freibad", "tippfehler"),
        ("Gericht nennt Wirt schuldig", "Gericht nennt Wirt unschuldig", "umformulierung"),
        ("Esel blockiert Kreisel", "Esel blockiert stundenlang Kreisel", "erweiterung"),
        ("Tiere: Esel blockiert Kreisel", "Esel blockiert Kreisel", "kuerzung"),
        ("Tiere: Esel blockiert Kreisel", "Stau am Morgen: Esel blockiert Kreisel", "kopfwechsel"),
        ("Tiere - Esel blockiert Kreisel", "Verkehr - Esel blockiert Kreisel", "kopfwechsel"),
        ("Heimsieg mit 3:1 im Derby", "Heimsieg mit 4:1 im Derby", "umformulierung"),
        ("Esel blockiert Kreisel am Morgen", "Störrischer Esel sperrt Kreisel am Morgen", "umformulierung"),
        ("Tiere: Esel blockiert Kreisel", "Tiere: Warum heute alle zu spät kamen", "neufassung"),
        ("++ Wahl: Lokale sind geöffnet ++", "++ Wahl: Erste Zahlen liegen vor ++", "neufassung"),
        ("Esel blockiert Kreisel", "Esel blockiert Kreisel", "zurueckgenommen"),
    ],
)
def test_classify(first, last, kind):
    assert revisions.classify(first, last) == kind


@given(TITLES, TITLES)
def test_the_way_back_has_the_opposite_kind(first, last):
    opposite = {"erweiterung": "kuerzung", "kuerzung": "erweiterung"}
    kind = revisions.classify(first, last)
    assert revisions.classify(last, first) == opposite.get(kind, kind)


@given(TITLES, TITLES)
def test_a_diff_holds_both_titles(first, last):
    pieces = revisions.diff(first, last)
    assert " ".join(words for state, words in pieces if state != "added") == first
    assert " ".join(words for state, words in pieces if state != "removed") == last


@pytest.mark.parametrize(
    "shown",
    [
        "SZ Plus{}", "SZ PlusMeinung{}", "Z+ (abopflichtiger Inhalt); {}", "FAZ+{}", "(S+) {}", "heise+ | {}",
        "{} | SZ Plus", "{} Vor 3 Stunden", "{} Vor weniger als 1 Min",
        "{} Von Erika Beispiel und Max Muster 4 Min",
        "{} Ein Essay von Erika Beispiel 2. Mai, 09.15 Uhr • Kultur • 4 Min", " {}\n",
    ],
)  # fmt: skip
def test_furniture_goes(shown):
    assert revisions.bare(shown.format("Tiere: Esel blockiert Kreisel")) == "Tiere: Esel blockiert Kreisel"


@pytest.mark.parametrize(
    "title",
    [
        "++ Liveticker: Es geht los ++",
        "H+M schließt Filiale",
        "Disney+ wird teurer",
        "Welt plustert sich auf",
        "Radtour: Von Klein Wuselau Richtung Meer",
        "Newsletter eingestellt",
        "SZ Plus",
    ],
)
def test_titles_stay(title):
    assert revisions.bare(title) == title
