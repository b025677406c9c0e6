"""What one token could be, judged without its neighbours.

Besides the cue groups of `words`, a token can have these traits:
    CAP, LOWER, UPPER, INITIAL   its letter case; a single capital letter
    PLAIN       an ordinary word; COMMON if in everyday use, NOUN if a noun, KEEP if never a name
    STRANGE     capitalised and not ordinary; UNKNOWN if in no list at all, LISTED if in a dictionary
    FIRST, LAST, FEMALE   in a list of persons' names; PERSON if the user listed it
    TOWN, CITY, VILLAGE   a listed place, a large one, or a word that ends like one; PLACE if beyond doubt
    DEMONYM     made from a place: Kölner, Kölnerin
    STREET      a street's name in one word; WAY if it is a word for a kind of street
    SHORT       short and underived enough to be a surname
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from shitlib.privacy import lexicon, words

Traits = frozenset[str]
NOTHING: Traits = frozenset()
LONGEST_WORD = 80

SIGNS = {"\0": "EDGE BREAK", "(": "OPEN", ")": "CLOSE", ",": "COMMA", ".": "DOT BREAK", ":": "COLON BREAK"}
SIGNS |= dict.fromkeys("-–—", "DASH BREAK") | dict.fromkeys("!?;|*+>", "BREAK") | {"/": "SLASH BREAK"}
SIGNS |= dict.fromkeys("\"'„“”‚‘’«»", "QUOTE")
FIGURES = {
    "DATE": r"(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])\.(\d\d|(19|20)\d\d)|(19|20)\d\d-[01]\d-[0-3]\d",
    "DAYMONTH": r"(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])",
    "SMALL": r"\d\d?|10\d",
    "YEAR": r"(19|20)\d\d",
    "HOUSE": r"\d{1,3}[a-h]?(-\d{1,3}[a-h]?)?",
    "FIVE": r"(d-)?\d{5}",
    "ROAD": r"(a|b|bab|l|k|st|s)-?\d{1,4}[an]?",
    "AGED": r"(\d{1,3}-){0,3}\d{1,3}-?j(ährig.*|aehrig.*|ahre.*|ähr)?",
}
_FIGURES = {trait: re.compile(pattern).fullmatch for trait, pattern in FIGURES.items()}
AGE_IN_WORDS = re.compile(f"({'|'.join(words.NUMBERS[2:])})-?jährig")
TIME = re.compile(f"({'|'.join(words.CUES['DAY'])}|zeit|nacht|morgen|abend|wochen|.*mittag|.*stunden).*")
REGION = re.compile("(nord|süd|ost|west|mittel|ober|nieder|unter)+(.+)")
GLUED = re.compile("(?<=[a-zäöüß]{2})[A-ZÄÖÜ][a-zäöüß]{2,}$")  # a lost space: "vermissteLena"
DEMONYM = re.compile(r"(.{3,}?)(er|ern|ers|erin|erinnen)")
DERIVED = re.compile(r".*(ung|ungen|heit|keit|schaft|tion|ität|nis|erin|innen|ige[rn]?)")
ROLE = re.compile(f".*({'|'.join(words.ROLES)})(in|en|n)?")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff\u0307"))
_HYPHENS = dict.fromkeys(map(ord, "‐‑"), "-")


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", word).casefold().translate(_INVISIBLE | _HYPHENS)


def ending(folded: str, endings: tuple[str, ...]) -> str:
    """The longest of `endings` that closes the word, with its genitive or plural s; empty if none does."""
    for suffix in ("", "s", "es"):
        stem = folded.removesuffix(suffix)
        if stem.endswith(endings):
            return max((e for e in endings if stem.endswith(e)), key=len) + folded[len(stem) :]
    return ""


class Judge:
    """Gives tokens their traits, from the lexicon and from lists that override it."""

    def __init__(
        self, literals: Iterable[str], overrides: dict[str, Traits], pairs: Iterable[tuple[str, ...]]
    ) -> None:
        self.tags = lexicon.load().tags
        self.overrides = overrides
        self.cues: dict[str, set[str]] = {word: {word} for word in literals}
        for trait, group in (*words.CUES.items(), ("IDIOM", words.IDIOMS)):
            for word in group:
                self.cues.setdefault(word, set()).add(trait)
        for pair in pairs:  # the first two words of each name that has several
            for word, trait in zip(pair, ("OPENS", "CONTINUES"), strict=True):
                self.cues.setdefault(word, set()).add(trait)
        self.kept = words.KEEP.union(*(words.CUES[c] for c in ("BRAND", "DAY", "TITLE", "QUARTER", "AREA")))

    def __call__(self, token: str) -> Traits:
        if token in SIGNS:
            return frozenset([*SIGNS[token].split(), *self.cues.get(token, ())])
        word = fold(token)
        if not 0 < len(word) <= LONGEST_WORD:
            return NOTHING
        found = set(self.cues.get(word, ()))
        if not token.replace("-", "").isalpha() and any(map(str.isdigit, word)):
            found.update(trait for trait, matches in _FIGURES.items() if matches(word))
            found.add("FIGURE")
            if "-" in word and token[0].isupper() and "STREET" in self._hyphenated(word, token):
                found.add("STREET")
        elif len(word) == 1:
            found.add("INITIAL" if token.isupper() else "LOWER")
        elif token.islower():
            found |= self._lower(word)
        else:
            found |= self._capitalised(word, token)
        if 1 < len(word) < 4 and word.isalpha() and word not in self.kept:
            found.add("TINY")
        if (glued := GLUED.search(token)) and word not in self.kept:
            tail = self._simple(fold(glued[0]))
            if "STRANGE" in tail and tail & {"USUAL", "PLACE"}:
                found.add("PLACE" if "PLACE" in tail else "DOUBT")
            elif "COMMON" in tail and token[0].islower():
                found.discard("STRANGE")
        if "jährig" in word and AGE_IN_WORDS.match(word):
            found.add("AGED")
        if "AGED" in found and token.endswith(("jährige", "jährigen", "jähriger", "jähriges")):
            found.add("ADJECTIVE")
        return frozenset(found)

    def _lower(self, word: str) -> set[str]:
        tags = self.tags.get(word, NOTHING)
        found = {"LOWER", "ADJECTIVE"} if "adjective" in tags else {"LOWER"}
        if word.endswith(("strasse", "str")) and "STREET" in self._simple(word):
            return found | {"STREET"}
        if "word" in tags or "noun" in tags or word in self.kept or len(word) < 4:
            return found
        if not (tags & {"usual", "city"} or word in self.overrides or "-" in word):
            return found
        # Names are also typed in lower case, in hashtags and in haste.
        named = self._capitalised(word, word.title())
        if {"STRANGE", "USUAL"} <= named and "PLACE" not in named:
            named.add("PERSON")
        return found | named & {"PERSON", "PLACE", "STREET", "FIRST", "FEMALE"}

    def _capitalised(self, word: str, token: str) -> set[str]:
        found = self._hyphenated(word, token) if "-" in word else self._simple(word)
        found.add("CAP")
        if token.isupper():
            found.add("UPPER")
            if (
                max(map(len, word.split("-"))) < 4
                or word.startswith(("pol-", "bpol"))
                or (len(word) == 4 and "UNKNOWN" in found)
            ):  # an abbreviation
                found -= {"STRANGE", "PLACE"}
        elif "-" not in word and not token[1:].islower() and len(word) < 7 and "PLACE" not in found:
            found -= {"STRANGE"}  # SpVgg
        if word in self.overrides:
            listed = self.overrides[word]
            if "KEEP" in listed:
                return {"CAP", "PLAIN", "COMMON", "KEEP"}
            found = found & {"CAP", "UPPER", "FEMALE", "FIRST"} | listed
        elif word[-1] == "s" and (listed := self.overrides.get(word[:-1], NOTHING)) & {"PERSON", "PLACE"}:
            found = {"CAP", "GENITIVE", *listed}
        if ROLE.fullmatch(word) and "PLAIN" in found:
            found |= {"ROLE"} if "LAST" in found else {"ROLE", "OFFICE"}
        if TIME.fullmatch(word):
            found.add("TIME")
        if word.endswith("er"):
            found.add("ER")
        return found

    def _simple(self, word: str) -> set[str]:
        tags = self.tags.get(word, NOTHING)
        found = {tag.upper() for tag in tags & {"first", "last", "usual", "town", "city", "noun", "region"}}
        if "female" in tags and ("male" not in tags or word.endswith(("a", "e"))):
            found.add("FEMALE")
        if "adjective" in tags:
            found.add("INFLECTED")
        if "town" in tags and "noun" not in tags and len(word) > 4:
            found.add("CITY")  # only a name gives a verb or an adjective a capital
        if "metropolis" in tags:
            found.add("METROPOLIS")
        if len(word) <= 9 and not DERIVED.fullmatch(word):
            found.add("SHORT")
        if word in self.kept or ("country" in tags and "metropolis" not in tags):
            way = {"WAY"} if word == "str" else set()
            return found - {"TOWN", "CITY", "REGION"} | {"PLAIN", "COMMON", "KEEP"} | way
        if self.town_of(word):
            return found & {"FIRST", "LAST", "SHORT"} | {"DEMONYM"}
        if kind := self._street(word, tags):
            found.add(kind)
            if kind == "STREET":
                return found
            if ending(word, words.GENERIC):
                found.add("GENERIC")
        if "common" in tags and not ("metropolis" in tags and len(word) > 8):
            return found | {"PLAIN", "COMMON"}
        in_dictionary = "noun" in tags or "word" in tags
        is_name = "proper" in tags or "metropolis" in tags or ("usual" in tags and "first" in tags)
        if in_dictionary and not is_name:
            return found | {"PLAIN"}
        if "town" in tags:
            found.add("PLACE")
        if tags & {"town", "first", "last"}:
            return found | {"STRANGE"}
        if word[-1] == "s" and self.tags.get(word[:-1], NOTHING) & {"town", "first", "last", "country"}:
            base = self._simple(word[:-1])
            if "COMMON" not in base or "KEEP" in base:
                return base | {"GENITIVE"}
        return found | self._unlisted(word, tags)

    def _unlisted(self, word: str, tags: Traits) -> set[str]:
        village = len(word) > 5 and word.endswith(words.VILLAGES)
        if (region := REGION.fullmatch(word)) and "KEEP" in self._part(region[2]):
            return {"PLAIN", "COMMON", "KEEP"}
        if "proper" not in tags and (modifier := self._modifier(word)):
            known = self.tags.get(modifier, NOTHING) or self.tags.get(modifier.removesuffix("s"), NOTHING)
            ordinary = "common" in known or modifier in self.kept or (not known and self._modifier(modifier))
            head, named = word[len(modifier) :], not ordinary and known & {"city", "last", "first"}
            if named and not village and ending(head, words.VENUES) == head:
                return {"STREET"}
            if named and "metropolis" in known:
                return {"STRANGE", "PLACE"}
            if ordinary or len(head) > 4 or known & {"noun", "word"} or (len(modifier) > 8 and not village):
                village &= head in words.VILLAGES or "common" not in self.tags.get(head, NOTHING)
                if head in ("hausen", "dorf", "leben", "kirchen") and not ordinary or head == "hausen":
                    return {"STRANGE", "VILLAGE"}
                return {"PLAIN", "NOUN", "GUESSED", *(("VILLAGE",) if village else ())}
        if village:
            return {"STRANGE", "VILLAGE"}
        if "proper" not in tags and len(word) > 7 and self._derived(word):
            return {"PLAIN", "NOUN", "GUESSED"}
        return {"STRANGE", "PROPER" if "proper" in tags else "LISTED" if tags else "UNKNOWN"}

    def _derived(self, word: str) -> bool:
        """Whether it is an ordinary word with an ending that the dictionary has not listed."""
        stems = {word.removesuffix(suffix) for suffix in ("s", "es", "e", "er", "en", "n", "in")}
        known = any(self.tags.get(stem, NOTHING) & {"noun", "word"} for stem in stems)
        return known or word.endswith(("chen", "chens", "ing")) or bool(DERIVED.fullmatch(word))

    def _modifier(self, word: str) -> str:
        """What is left of a compound without its head, the longest dictionary word that ends it."""
        for cut in range(3, len(word) - 2):
            head = self.tags.get(word[cut:], NOTHING)
            if "common" in head or ("noun" in head and len(word) - cut > 5) or word[cut:] in words.KEEP:
                return word[:cut]
        return ""

    def _street(self, word: str, tags: Traits) -> str:
        sure = ending(word, words.STREETS)
        head = sure or ending(word, words.WAYS)
        if not head:
            return ""
        if head == word or ending(word, words.GENERIC) not in ("", "landstrasse") or word == "landstrasse":
            return "WAY"
        if sure:
            return "STREET"
        usual = head in ("weg", "platz", "damm", "brücke", "park", "graben")
        if head in ("viertel", "vorstadt") or (head in ("weg", "platz") and not tags & {"common", "word"}):
            return "STREET"
        if "common" in tags or "word" in tags or ("noun" in tags and "proper" not in tags):
            return "WAY" if usual else ""
        # Engineering and Döring only end like a ring.
        if len(word) - len(head) < 3 or tags & {"town", "first", "last"} or word.endswith(("ering", "oring")):
            return ""
        return "STREET"

    def _hyphenated(self, word: str, token: str) -> set[str]:
        pieces = [piece for piece in word.split("-") if piece]
        if len(pieces) < 2:
            return set()
        parts = [self._part(piece) for piece in pieces]
        first, last = parts[0], parts[-1]
        named = [p for p in parts[:-1] if p & {"STRANGE", "DEMONYM", "STREET"} and not p & {"LISTED"}]
        head = ending(pieces[-1], words.STREETS + words.WAYS) == pieces[-1]
        if "STREET" in last or (head and (named or len(pieces) > 2 or pieces[-1] in words.STREETS)):
            return {"STREET"} if "PLACE" not in first or head else {"STRANGE", "PLACE"}
        tags = self.tags.get(word, NOTHING)
        if "country" in tags:
            return {"PLAIN", "COMMON", "KEEP"}
        quarter = "METROPOLIS" in first and "COMMON" not in last
        quarter |= "TOWN" in last or "STRANGE" in last or pieces[-1] in words.CUES["COMPASS"]
        if "town" in tags or ("CITY" in first and quarter) or any({"PLACE", "CITY"} <= p for p in parts):
            return {"STRANGE", "PLACE"}
        if "DEMONYM" in last:
            return {"DEMONYM"}
        if any(p & {"FIRST", "LAST"} for p in named) and ending(pieces[-1], words.VENUES):
            return {"STREET"}
        if "PLACE" in last or ("PLACE" in first and "FIRST" not in first):
            return {"STRANGE", "PLACE"}
        if all("FIRST" in p for p in parts) and any("STRANGE" in p for p in parts):
            return {"STRANGE", "FIRST", *(first & {"FEMALE", "USUAL"})}
        if all(p & {"LAST", "STRANGE", "FIRST"} and "LISTED" not in p for p in parts):
            return {"STRANGE", "LAST"} if any("LAST" in p for p in parts) else {"STRANGE", "UNKNOWN"}
        if "STRANGE" in last and (pieces[0] in words.CUES["PARTICLE"] | words.CUES["PREFIX"]):
            return {"STRANGE", "UNKNOWN"}
        if any("USUAL" in p and "STRANGE" in p for p in parts):
            return {"STRANGE", "LAST"}
        return {"PLAIN", "NOUN", *(("VILLAGE",) if quarter and "TOWN" in first else ())}

    def _part(self, piece: str) -> set[str]:
        if len(piece) < 3 or not piece.isalpha():
            return set()
        listed = self.overrides.get(piece, NOTHING)
        if listed & {"PLACE", "PERSON"}:
            return {*listed, "CITY" if "PLACE" in listed else "USUAL"}
        return {"KEEP"} if "KEEP" in listed else self._simple(piece)

    def town_of(self, word: str) -> str:
        """The town whose inhabitants the word names, or the empty string."""
        match = DEMONYM.fullmatch(word)
        if not match:
            return ""
        stem = match[1]
        own = self.tags.get(stem + "er", NOTHING)
        if "town" in own or ("first" in own and "usual" in own):
            return ""
        ordinary = "common" in own or "word" in own or "usual" in own
        for town in _towns_behind(stem):
            tags = self.tags.get(town, NOTHING)
            if "PLACE" in self.overrides.get(town, NOTHING):
                return town
            if "town" not in tags or ("country" in tags and "metropolis" not in tags):
                continue
            if not ordinary and not ("noun" in own and ("common" in tags or "city" not in tags)):
                return town
            if "metropolis" in tags and "demonym" in own:
                return town
            if "city" in tags and "word" not in own and ("demonym" in own or "metropolis" in tags):
                if town == stem or "common" not in tags or "demonym" in own:
                    return town
        return ""


def _towns_behind(stem: str) -> Iterator[str]:
    yield from (stem, stem + "en", stem + "e")
    for derived, original in (("n", "en"), ("häus", "hausen"), ("höf", "hofen"), ("städt", "stadt")):
        if stem.endswith(derived):
            yield stem.removesuffix(derived) + original
    for derived, original in (("ens", "e"), ("ens", "a"), ("an", ""), ("eran", "er"), ("l", "el")):
        if stem.endswith(derived):
            yield stem.removesuffix(derived) + original
