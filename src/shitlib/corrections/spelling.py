"""Whether one word is the correction of another.

Each function answers with a kind of correction, a reason against the pair, or `NEUTRAL`.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from shitlib.corrections.vocabulary import Vocabulary

NEUTRAL = "taste"
# Whether these two are corrections depends on the rest of the sentence.
OPENING, VERB = "opening", "verb"
LONGEST = 60  # letters


def _sets(listing: str) -> list[frozenset[str]]:
    return [frozenset(group.split()) for group in listing.split(",")]


# Forms of which grammar demands one, and words that sound alike although no rule says so.
_AGREEING = _sets(
    "der die das dem den des, im in, am an, zum zur zu, vom von, beim bei, ihm ihn, mir mich, dir dich, "
    "dessen deren, a an, this these, who whom"
)
_VERBS = _sets(
    "ist sind, war waren, hat haben, wird werden, kann können, muss müssen, "
    "is are, was were, has have, does do"
)
_CONFUSED = _sets(
    "wie als, its it's, their there they're, your you're, whose who's, then than, to too, of off, "
    "loose lose, affect effect, were where, form from, lead led, weather whether, accept except"
)
_NUMERAL = re.compile(
    r"(?:zwei|drei|vier|fünf|sech|sieb|acht|neun)(?:s|en)?(?:zehn|[zß]ig|hundert|tausend)?(?:s?te[mnrs]?)?|"
    r"eins|zehn|elf|zwölf|zwanzig|[mb]illi(?:on|arde)(?:en|n|s)?|ju[nl][iey]|"
    r"one|two|three|(?:thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty)|four|five|six|seven|eight|nine|ten"
)
_TITLES = re.compile("Herrn?|Frau|Dr|Prof|St|Sankt|Bad|Familie|Firma")
_NAME_ENDING = re.compile(
    r"..(?:mann|berg|burg|heim|hausen|dorf|bach|ingen|straße|strasse|meier|meyer|ski)s?$"
)
_ADDRESS = re.compile(r"d(?:u|ir|ich|eine?[mnrs]?)|eu(?:ch|er|re[mnrs]?)")  # right in either case
_BEFORE_1996 = re.compile(r"^daß$|muß|müß|läß|faß|paß|wußt|schluß|schloß|fluß|bißch|prozeß|anlaß|^miß")
_NOMINAL = re.compile(
    r"d(?:as|e[mnrs]|ie)|[kmsd]?ein\w{0,2}|[iz]u?m|am|vom|beim|ins|aufs|fürs|zur|etwas|nichts|alles|viel"
)
_GENITIVE = re.compile("(?:d|[mds]?ein|dies|ihr|unser|jed)es")
_DATIVE = re.compile("den|mit|von|bei|zu|aus|nach|seit|in|an|auf|vor|unter")
_DECLINED = re.compile(r"e[mnrs]?$")
_CONJUGATED = re.compile(r"(?:e?s?t|e?n|e)$")
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_SOUNDS = str.maketrans({"ä": "e", "ß": "s", "d": "t", "v": "f", "y": "i"})


class Spot(NamedTuple):
    """Where the word stands in its sentence and `page`, and whether the editor `announced` a correction."""

    before: Sequence[str]
    following: str
    opens: bool
    announced: bool
    page: str


def is_name(word: str, spot: Spot, known: Vocabulary | None) -> bool:
    if not word[1:].islower() and any(map(str.isupper, word[2:])):
        return True
    if not word[0].isupper():
        return False
    if known is None or known.language != "de":
        return not spot.opens or (
            known is not None and known.word(word).listed and not known.word(word).small
        )
    entry = known.word(word)
    if spot.before and (last := spot.before[-1])[0].isupper():
        neighbour = known.word(last)
        after_name = neighbour.is_name and not neighbour.is_noun and neighbour.zipf < 5.5  # unlike `Der`
        if _TITLES.fullmatch(last) or (after_name and (entry.is_name or not entry.is_noun)):
            return True
    if entry.is_noun or (spot.opens and entry.small):
        return False
    return entry.is_name or bool(_NAME_ENDING.search(word))


def is_word(word: str, known: Vocabulary, parts: int = 3) -> bool:
    """In the dictionary, or in German put together from words that are."""
    if known.word(word).listed:
        return True
    if known.language != "de" or parts == 1 or len(word) > LONGEST:
        return False
    for cut in range(3, len(word) - 2):
        head, front = known.word(word[cut:]), word[:cut]
        if head.listed and head.zipf >= (2.5 if len(word) - cut > 4 else 4):
            stems = (front, front.removesuffix("s"), f"{front}en", f"{front}e")
            if any(known.word(stem).listed and known.word(stem).zipf >= 2.5 for stem in stems):
                return True
            if is_word(front.removesuffix("s"), known, parts - 1):
                return True
    return False


def case(old: str, new: str, spot: Spot, known: Vocabulary | None) -> str:
    """For two words that differ in nothing but their capitals."""
    if len(new) == 1:
        return "case" if new == "I" and known and known.language == "en" else NEUTRAL
    if old.isupper() or not new[1:].islower():
        return "names"
    if spot.opens:
        return OPENING if old[0].islower() else "case" if new[0].isupper() else NEUTRAL
    if known is None or not is_word(new, known):
        return "names" if new[0].isupper() else "unverified"
    if is_name(new, spot, known):
        return "names"
    entry = known.word(new)
    if known.language == "de" and _ADDRESS.fullmatch(new.lower()):
        return NEUTRAL
    if new[0].islower():
        return "case" if entry.small or not entry.listed else "unverified"
    nominal = any(_NOMINAL.fullmatch(word.lower()) for word in spot.before[-2:])
    if entry.small and not nominal and len(spot.before) > 1 and spot.before[-1][0].isupper():
        return "unverified"  # straight after a noun, the verb is the likelier reading
    return (
        "case"
        if entry.capital or entry.is_noun or nominal or not entry.listed or old[0].isupper()
        else "unverified"
    )


def replacement(old: str, new: str, spot: Spot, known: Vocabulary | None) -> str:
    """For two words that differ in their letters."""
    one, other = old.lower().replace("’", "'"), new.lower().replace("’", "'")
    if one == other:
        return NEUTRAL
    if _NUMERAL.fullmatch(one) and _NUMERAL.fullmatch(other):
        return "numbers"
    if known and known.language in ("de", "en") and old[0].isupper() == new[0].isupper():
        for verdict, sets in (("grammar", _AGREEING), (VERB, _VERBS), ("spelling", _CONFUSED)):
            if any({one, other} <= forms for forms in sets):
                return verdict
    was_name = known and new[0].isupper() and known.word(old).is_name and is_name(old, spot, known)
    if was_name or is_name(new, spot, known):
        return "names"
    distance = min(
        OSA.distance(one, other), OSA.distance(one.translate(_DIGRAPHS), other.translate(_DIGRAPHS))
    )
    length = max(len(one), len(other))
    declined = one == _DECLINED.sub("", other) or other == _DECLINED.sub("", one)
    most = 1 if length < 6 and not declined else 2 if length < 11 else 3
    if distance > most or length < 3 or _negates(one, other):
        return "wording"
    if known is None:
        # Without a dictionary, the editor's comment or the page must vouch for it; or it only gains accents.
        usual = len(new) > 4 and old not in spot.page and spot.page.count(f" {new} ") > 1
        return "spelling" if spot.announced or usual or _unaccented(other) == one else "unverified"
    if distance == 0:
        return _special_letters(one, other, known)
    was, now = known.word(one), known.word(other)
    if was.listed and now.listed:
        return _real_words(old, new, spot, known)
    gain = now.zipf - was.zipf
    if not is_word(other, known):
        # Loan words and jargon are in no dictionary, but are still far commoner than their misspellings.
        sure = not was.listed and now.zipf >= 2.5 and gain >= 1 and (new.islower() or distance == 1)
        return "spelling" if sure else "unverified"
    if was.listed or (was.zipf >= 3 and gain < 1):
        return _inflection(old, new, spot, known)
    if not is_word(one, known) or gain >= 1 or (distance == 1 and len(one) != len(other) and gain >= 0):
        return "spelling"
    return _inflection(old, new, spot, known)


def _unaccented(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )


def _negates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long in (f"un{short}", f"in{short}", f"non{short}") or (long == f"k{short}" and short[:3] == "ein")


def _special_letters(one: str, other: str, known: Vocabulary) -> str:
    """`fuer` to `für` and `daß` to `dass` are corrections; the way back is none."""
    if not is_word(other, known) or sum(map(other.count, "äöü")) < sum(map(one.count, "äöü")):
        return "unverified"
    if "ß" in one and "ß" not in other:
        long_vowel = re.search("(?:ie|ei|au|eu|äu|gr[oö]|stra|gr[uü]|f[uü]|spa|^ma|gemä)ß", one)
        return NEUTRAL if long_vowel else "spelling"  # right in Switzerland
    return "unverified" if _BEFORE_1996.search(other) else "spelling"


def _sound(word: str) -> str:
    plain = re.sub(
        "(?<=[aeiouäöürt])h|(?<=i)e", "", word.replace("ph", "f").replace("ai", "ei").replace("ck", "k")
    )
    return re.sub(r"(.)\1+", r"\1", plain.translate(_SOUNDS))


def _real_words(old: str, new: str, spot: Spot, known: Vocabulary) -> str:
    """Both are in the dictionary, so most such changes are of content."""
    one, other = old.lower(), new.lower()
    was, now = known.word(one), known.word(other)
    if {was.small, was.capital} & {now.small, now.capital} - {0}:
        return _inflection(old, new, spot, known)
    if was.is_name and now.is_name and new[0].isupper():
        return "names"
    if known.language == "de" and _sound(one) == _sound(other) and now.zipf > was.zipf - 1.5:
        return "spelling"
    rare = was.zipf < 4 and now.zipf - was.zipf >= 1.2 and len(one) > 3
    if OSA.distance(one, other) == 1 and (rare or spot.announced):
        return "spelling"
    return _inflection(old, new, spot, known)


def _inflection(old: str, new: str, spot: Spot, known: Vocabulary) -> str:
    """An ending that the neighbours demand. Another tense, degree or number says something else."""
    one, other = old.lower(), new.lower()
    if known.language != "de":
        return "grammar" if spot.announced and one[:3] == other[:3] else "wording"
    if new[0].isupper() and not (spot.opens and known.word(new).small):
        near = [word.lower() for word in spot.before[-3:]]
        genitive = other in (f"{one}s", f"{one}es", f"{one}en") and any(map(_GENITIVE.fullmatch, near))
        dative = other == f"{one}n" and one.endswith(("er", "el", "e")) and any(map(_DATIVE.fullmatch, near))
        return "grammar" if genitive or dative or spot.announced else "wording"
    if {one, _DECLINED.sub("", one)} & {other, _DECLINED.sub("", other)}:
        # A bare adjective that gains an ending may have become a comparative, unless it belongs to a noun.
        declined = _DECLINED.search(one) and _DECLINED.search(other)
        articles = (_NOMINAL.fullmatch(word.lower()) for word in [*spot.before[-1:], other])
        if declined or spot.following[:1].isupper() or any(articles):
            return "grammar"
    stems = {_CONJUGATED.sub("", one), _CONJUGATED.sub("", other)}
    if len(stems) == 1 and not spot.opens and _CONJUGATED.search(one) and _CONJUGATED.search(other):
        return VERB
    return "grammar" if spot.announced else "wording"
