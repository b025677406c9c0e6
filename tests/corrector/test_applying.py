import pytest

from shitlib.corrections.edits import Change
from shitlib.corrector import applying


@pytest.mark.parametrize(
    ("sentence", "start", "old", "new", "expected"),
    [
        ("Er sagt  dass es geht.", 2, "", ",", "Er sagt,  dass es geht."),
        ("Er sagt dass es geht .", 2, "", ",", "Er sagt , dass es geht ."),
        ("Er sagt „ja“ weil er muss.", 5, "", ",", "Er sagt „ja“, weil er muss."),
        ("Er, und sie.", 1, ",", "", "Er und sie."),
        ("Er , und sie .", 1, ",", "", "Er und sie ."),
        ("Er,und sie.", 1, ",", "", "Er und sie."),
        ("Er ,und sie.", 1, ",", "", "Er und sie."),
        ("Er hat das das.", 3, "das", "", "Er hat das."),
        ("Er (der der kam).", 2, "der", "", "Er (der kam)."),
        ("Er hat (Haus).", 3, "", "ein", "Er hat (ein Haus)."),
        ("Er hat Haus.", 2, "", "ein", "Er hat ein Haus."),
        ("Er ruft.", 2, "", "an", "Er ruft an."),
        ("Kommst du.", 2, ".", "?", "Kommst du?"),
        ("Kommst du .", 2, ".", "?", "Kommst du ?"),
        ("Er, sie.", 1, ",", "und", "Er und sie."),
        ("Er und sie.", 1, "und", ",", "Er, sie."),
        ("Die »Haus Tür«.", 2, "Haus Tür", "Haustür", "Die »Haustür«."),
        ("\tDas ha\u0308us ist alt. ", 1, "häus", "Haus", "\tDas Haus ist alt. "),
        ("Siehe daten/haus hier.", 3, "haus", "Haus", "Siehe daten/haus hier."),
    ],
)
def test_only_the_changed_place_differs(sentence, start, old, new, expected):
    change = Change(start, tuple(old.split()), tuple(new.split()))
    assert applying.apply(sentence, [change], *applying.styles([sentence])) == expected


def test_a_sentence_without_marks_goes_with_the_others():
    assert applying.styles(["Liebe Maria", "Gut .", "Ja , bzw. nein", "Nein."]) == [True, True, True, False]
    assert applying.styles(["Liebe Maria"]) == [False]
