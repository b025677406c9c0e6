"""Whether a changed sentence is a correction, and if not, why not."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from shitlib.corrections import comparing, sentences, spelling, vocabulary
from shitlib.corrections.comparing import Sentence
from shitlib.corrections.spelling import NEUTRAL, OPENING, VERB, Spot
from shitlib.corrections.vocabulary import Vocabulary

KINDS = ("spelling", "grammar", "case", "spacing", "punctuation")
# A pair is entered under the first of these that applies to it.
REASONS = {
    "reverted": "a later revision took the change back, or it takes back an earlier one",
    "vandalism": "abuse or keyboard mashing came or went",
    "markup": "a template, a formula, an address or stray markup is in the sentence",
    "numbers": "a number changed",
    "links": "the text of a link changed",
    "no sentence": "too few words, or too few that are words",
    "names": "a name changed",
    "wording": "words came, went or gave way to others",
    "unverified": "no dictionary says that the new spelling is better",
    NEUTRAL: "only quotation marks, dashes, a final stop or another matter of taste",
    "repeated": "the page has yielded this pair before",
}
MOST_CHANGES = 4

ABUSE = re.compile(
    r"\b(?:arsch|fick|fotze|wichs|huren?(?:\b|sohn)|schei(?:ß|ss)|kack|schwuchtel|pimmel|penis|titten|"
    r"fuck|shit\b|bitch|cunt|poop|asshole|sucks\b|lol\b)|([^\W\d_])\1{4}|!!!!",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[{}\[\]|<>=\\\ue002\ufffd]|''|&#?\w+;|~~~|__|\*\*|\d\d:\d\d, \d.*\([A-Z]{3,4}\)")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_WORD = re.compile(r"([^\W_]+(?:['’][^\W\d_]+)?)")
_ANNOUNCED = re.compile(
    r"typo|tipp?f|schreib(?:fehler|ung|weise)|\bgramm|orth?ogra|spelling|misspel|vertipp|\b(?:sp|rs|tf)\b",
    re.IGNORECASE,
)
_OPENER = re.compile(r'[:„«»]| "$')
_SECTION = re.compile(r"/\*.{0,300}?\*/")
_DECORATION = re.compile(r"""[\s"'„“”‚‘’«»‹›\-–—.…:;!?()]""")
# The words with which a German clause opens that needs its comma.
_CLAUSE = re.compile(
    r"d(?:e[mnr]n?|ie|ass?|a|amit)|welche[mnrs]?|w(?:eil|enn|as|o)|ob(?:wohl)?|um|aber|sondern|"
    r"aus|bei|mit|von|in|an|auf|für"
)
_MISPLACED = re.compile(r" [,.;:!?)](?![.)\-])|\( |,$")
_SMALL_WORDS = re.compile(r"d(?:e[mnrs]|ie|as)|eine?[mnrs]?|zu|sich|es|ist|sind|wird|the|an?|to|of|is|be")


class Edit(NamedTuple):
    """What is known of the revision as a whole."""

    language: str
    comment: str
    text: str


def judge(old: Sentence, new: Sentence, edit: Edit) -> str:
    """One of `KINDS` for a correction, else one of `REASONS`."""
    if _MARKUP.search(old.text) or _MARKUP.search(new.text):
        return "markup"
    if _NUMBER.findall(old.text) != _NUMBER.findall(new.text):
        return "numbers"
    if _linked(old, new) or _linked(new, old):
        return "links"
    if len(ABUSE.findall(old.text)) != len(ABUSE.findall(new.text)):
        return "vandalism"
    # Gaps and words alternate, with a gap at either end.
    was, now = _WORD.split(old.text), _WORD.split(new.text)
    words = [word for word in now[1::2] if not word[0].isdigit()]
    whole = sentences.is_closed(new.text) and not (new.fragment and len(words) < 5)
    if len(words) < (3 if whole else 4):
        return "no sentence"
    known = _vocabulary(words, edit.language)
    if known is None and edit.language in vocabulary.LANGUAGES:
        return "no sentence"

    verdicts = list(_verdicts(was, now, known, edit))
    settled = {
        OPENING: "case" if whole and not new.fragment else NEUTRAL,  # a list item may begin either way
        VERB: "wording" if "grammar" in verdicts else "grammar",  # with its subject, it changes the meaning
    }
    verdicts = [settled.get(found, found) for found in verdicts]
    if len(verdicts) - verdicts.count("punctuation") > min(MOST_CHANGES, max(2, len(words) // 2)):
        verdicts.append("wording")
    ranking = (*(reason for reason in REASONS if reason != NEUTRAL), *KINDS)
    return next((found for found in ranking if found in verdicts), NEUTRAL)


def verdict(before: str, after: str, language: str = "de", comment: str = "") -> str:
    """What mining makes of an edit to one sentence, leaving the page's history aside."""
    found = comparing.changes(comparing.lines(before), comparing.lines(after))
    return next((judge(old, new, Edit(language, comment, after)) for old, new in found), "wording")


def summary(comment: str) -> str:
    """An edit's comment without the name of the section, which the wiki puts there."""
    return _SECTION.sub("", comment[:1000])


def _linked(one: Sentence, other: Sentence) -> bool:
    """Whether `one` has a link whose text `other` lacks."""
    return any(one.text.count(label) > other.text.count(label) for label in one.labels)


def _vocabulary(words: Sequence[str], declared: str) -> Vocabulary | None:
    """Wikis have pages in other languages than their own, and many declare English whatever they hold."""
    best, most = None, 0.55
    for language in dict.fromkeys([declared, "de", "en"]):
        if language in vocabulary.LANGUAGES:
            known = vocabulary.load(language)
            share = sum(spelling.is_word(word, known, parts=2) for word in words) / len(words)
            if share > most:
                best, most = known, share
            if share > 0.85:
                break
    return best


def _hunks(was: Sequence[str], now: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """Aligned positions of words: one against one where their number is the same, else run against run."""
    one, other = [word.lower() for word in was], [word.lower() for word in now]
    left = right = 0
    for block in Levenshtein.opcodes(one, other).as_matching_blocks():
        if block.a - left != block.b - right:
            yield slice(left, block.a), slice(right, block.b)
            left, right = block.a, block.b
        for shift in range(block.a + block.size - left):
            yield slice(left + shift, left + shift + 1), slice(right + shift, right + shift + 1)
        left, right = block.a + block.size, block.b + block.size


def _verdicts(was: list[str], now: list[str], known: Vocabulary | None, edit: Edit) -> Iterator[str]:
    """One for each place where the sentences differ."""
    old, old_gaps, new, new_gaps = was[1::2], was[::2], now[1::2], now[::2]
    announced = bool(_ANNOUNCED.search(summary(edit.comment)))
    bridged = False  # the gap after a word that came or went has been dealt with
    for left, right in _hunks(old, new):
        gone, come, at = old[left], new[right], right.start
        if not gone or not come:
            marks = "".join(old_gaps[left.start : left.stop + 1]), "".join(new_gaps[at : right.stop + 1])
            same = marks[0].replace(" ", "") == marks[1].replace(" ", "")
            around = new[max(at - 1, 0) : right.stop + 1]
            yield _omission(gone, come, around, announced and at > 0) if same else "wording"
            bridged = True
            continue
        gap = new_gaps[at]
        if old_gaps[left.start] != gap and not bridged:
            yield _gap(old_gaps[left.start], gap, new[at - 1] if at else "", come[0], known)
        bridged = False
        if gone == come:
            continue
        before, following = new[:at] if gap in (" ", ". ") else [], "".join(new[right.stop : right.stop + 1])
        spot = Spot(before, following, at == 0 or bool(_OPENER.search(gap)), announced, edit.text)
        if any(map(str.isdigit, "".join(gone + come))):
            yield "numbers"
        elif len(gone) != len(come):
            inner = old_gaps[left.start + 1 : left.stop] + new_gaps[at + 1 : right.stop]
            yield _joining(gone, come, "".join(inner), spot, known)
        elif gone[0].lower() == come[0].lower():
            found = spelling.case(gone[0], come[0], spot, known)
            yield NEUTRAL if found == OPENING and at else found
        else:
            yield spelling.replacement(gone[0], come[0], spot, known)
    if was[-1] != now[-1] and not bridged:
        yield _gap(was[-1], now[-1], new[-1], "", known)


def _omission(gone: list[str], come: list[str], around: list[str], announced: bool) -> str:
    if len(gone) + len(come) > 1:
        return "wording"
    word = (gone or come)[0].lower()
    if gone and word in map(str.lower, around):
        return "grammar" if word.isalpha() and len(word) > 1 else "wording"  # it was doubled
    return "grammar" if announced and _SMALL_WORDS.fullmatch(word) else "wording"


def _joining(gone: list[str], come: list[str], between: str, spot: Spot, known: Vocabulary | None) -> str:
    """Words written as one or apart."""
    # `bereits hält` to `bereithält` loses a letter on the way.
    slack = len(come) == 1 and len(come[0]) > 7 and min(map(len, gone)) > 2
    if Levenshtein.distance("".join(gone).lower(), "".join(come).lower()) > slack:
        return "wording"
    if any(spelling.is_name(word, spot, known) for word in come):
        return "names"
    if between.strip():
        return NEUTRAL if set(between) <= set("-./ ") else "wording"
    if not known or not all(spelling.is_word(word, known) for word in come):
        return "unverified"
    if len(gone) > 1 or not gone[0][1:].islower() or not spelling.is_word(gone[0], known):
        return "spacing"
    # A word that can be read as one was rightly cut only if a very common word had stuck to it.
    stuck = max(known.word(word).zipf for word in come) >= 6 and not known.word(gone[0]).listed
    return "spacing" if stuck or come[0].lower() in ("zu", "gar", "wie", "vor") else NEUTRAL


def _gap(old: str, new: str, left: str, right: str, known: Vocabulary | None) -> str:
    """For what stands between two words. `left` or `right` is empty at an end of the sentence."""
    bare, tidy = old.replace(" ", ""), new.replace(" ", "")
    if _DECORATION.sub("", bare).replace(",", "") != _DECORATION.sub("", tidy).replace(",", ""):
        return "wording"
    if bare == tidy:
        mended = _MISPLACED.search(old) and not _MISPLACED.search(new)
        return "spacing" if mended and left.isalpha() else NEUTRAL
    if tidy in (".", ",") and bare == tidy * 2:
        return "punctuation"
    if not (left and right and known):
        return NEUTRAL
    if bare.replace(",", "") == tidy.replace(",", ""):
        if known.language == "de" and "," not in tidy and _CLAUSE.fullmatch(right):
            return "unverified"
        return "punctuation" if spelling.is_word(left, known) or spelling.is_word(right, known) else NEUTRAL
    # German couples the parts of a compound noun.
    coupled = (
        (old, new) == (" ", "-") and known.language == "de" and right[0].isupper() and not left.islower()
    )
    return "spacing" if coupled and spelling.is_word(right, known) else NEUTRAL
