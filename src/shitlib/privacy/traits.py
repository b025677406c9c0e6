"""What one token could be, judged without its neighbours.

Besides the cue groups of `words`, a token can have these traits:
    CAP, LOWER, UPPER, INITIAL   its letter case; a single capital letter
    PLAIN       an ordinary word; COMMON if in everyday use, NOUN if a noun, KEEP if never a name
    STRANGE     capitalised and not ordinary; UNKNOWN if in no list at all, LISTED if in a dictionary
    FIRST, LAST, FEMALE   in a list of persons' names; PERSON if the user listed it
    TOWN, CITY, VILLAGE   a listed place, a large one, or a word that ends like one; PLACE if beyond doubt
    LOCAL       a place by the way its corpus uses it, which `local` decides
    DEMONYM     made from a place: Kölner, Kölnerin
    STREET      a street's name in one word; WAY if it is a word for a kind of street
    SEAT, RANK, ROLE, OFFICE   an authority, or a post that stands before a name
    GUESSED     a compound that no dictionary has; ABSTRACT if its ending rules out a place
    SHORT       short and underived enough to be a surname
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from shitlib.privacy import lexicon, toponyms, words
from shitlib.privacy.forms import ending, fold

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
_FIGURES = [(trait, re.compile(pattern).fullmatch) for trait, pattern in FIGURES.items()]
HAS_DIGIT = re.compile("[0-9]").search
AGE_IN_WORDS = re.compile(f"({'|'.join(words.NUMBERS[2:])})-?jährig")
GLUED = re.compile("(?<=[a-zäöüß]{2})[A-ZÄÖÜ][a-zäöüß]{2,}$")  # a lost space: "vermissteLena"
ROLES = tuple(role + suffix for role in words.ROLES for suffix in ("", "in", "en", "n"))


@cache
def _copied(tags: Traits) -> Traits:
    """The lexicon's tags that are traits as they stand."""
    kept = tags & {"first", "last", "usual", "town", "city", "metropolis", "noun", "region"}
    return frozenset([*map(str.upper, kept), *(["INFLECTED"] if "adjective" in tags else [])])


class Judge:
    """Gives tokens their traits, from the lexicon and from lists that override it."""

    def __init__(
        self, literals: Iterable[str], overrides: dict[str, Traits], pairs: Iterable[tuple[str, ...]]
    ) -> None:
        self.tags = lexicon.load().tags
        self.overrides = overrides
        self._shared: dict[Traits, Traits] = {}  # one object per set of traits, which saves memory and time
        self._part = lru_cache(2**16)(self._new_part)
        self.cues: dict[str, set[str]] = {word: {word} for word in literals}
        for trait, group in (*words.CUES.items(), ("IDIOM", words.IDIOMS)):
            for word in group:
                self.cues.setdefault(word, set()).add(trait)
        for pair in pairs:  # the first two words of each name that has several
            for word, trait in zip(pair, ("OPENS", "CONTINUES"), strict=True):
                self.cues.setdefault(word, set()).add(trait)
        self.kept = words.KEEP.union(*(words.CUES[c] for c in ("BRAND", "DAY", "TITLE", "QUARTER", "AREA")))

    def __call__(self, token: str) -> Traits:
        word = fold(token)
        if token in SIGNS:
            found = set(SIGNS[token].split())
        elif not 0 < len(word) <= LONGEST_WORD:
            return NOTHING
        elif not token.isalpha() and HAS_DIGIT(word):
            found = self._figure(word, token)
        elif len(word) == 1:
            found = {"INITIAL" if token.isupper() else "LOWER"}
        else:
            found = self._lower(word) if token.islower() else self._capitalised(word, token)
            if len(word) < 4 and word not in self.kept:
                found.add("TINY")
        if "jährig" in word and ("AGED" in found or AGE_IN_WORDS.match(word)):
            found |= {"AGED", "ADJECTIVE"} if "jährig" in token else {"AGED"}
        if not (token[1:].islower() or word in self.kept) and (glued := GLUED.search(token)):
            tail = self._simple(fold(glued[0]))
            if "STRANGE" in tail and tail & {"USUAL", "PLACE"}:
                found.add("PLACE" if "PLACE" in tail else "DOUBT")
            elif "COMMON" in tail and token[0].islower():
                found.discard("STRANGE")
        found.update(self.cues.get(word, ()))
        traits = frozenset(found)
        return self._shared.setdefault(traits, traits)

    def _figure(self, word: str, token: str) -> set[str]:
        found = {"FIGURE", *(trait for trait, matches in _FIGURES if matches(word))}
        if "-" in word and token[0].isupper():
            found |= self._hyphenated(word) & {"STREET", "PLACE"}
        return found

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
        found = self._hyphenated(word) if "-" in word else self._simple(word)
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
        elif token.endswith(words.MISSPELT_STREETS) and "WAY" not in found:
            found = {"CAP", "STREET"}
        if word.endswith(ROLES) and "PLAIN" in found:
            found |= {"ROLE"} if "LAST" in found else {"ROLE", "OFFICE"}
            if word.removesuffix("in").endswith(words.RANKS):
                found.add("RANK")
        if word.startswith(words.TIMES):
            found.add("TIME")
        if word.endswith(words.SEATS) or word in ("pi", "pp", "kpi", "pd", "as", "anschlussstelle"):
            found |= {"AREA", "SEAT"}
        if word.endswith(words.ABSTRACT):
            found.add("ABSTRACT")
        if word.endswith(("sche", "schen", "scher")) and "COMMON" not in found:
            found.add("INFLECTED")
        if word.endswith("er") and not {"FIRST", "USUAL"} <= found:
            found.add("ER")
        return found

    def _simple(self, word: str) -> set[str]:
        tags = self.tags.get(word, NOTHING)
        found = set(_copied(tags))
        if "female" in tags and ("male" not in tags or word.endswith(("a", "e"))):
            found.add("FEMALE")
        if "town" in tags and "noun" not in tags and len(word) > 4:
            found.add("CITY")  # only a name gives a verb or an adjective a capital
        if len(word) <= 9 and not word.endswith(words.DERIVED):
            found.add("SHORT")
        if word in self.kept or ("country" in tags and "metropolis" not in tags):
            way = {"WAY"} if word == "str" else set()
            return found - {"TOWN", "CITY", "REGION"} | {"PLAIN", "COMMON", "KEEP"} | way
        if toponyms.QUARTER(word) or toponyms.is_region(word):
            return {"STRANGE", "PLACE"}
        if word in words.GIVEN:
            return found | {"STRANGE", "FIRST", "USUAL"}
        if toponyms.town_of(word, self.overrides):
            return found & {"FIRST", "LAST", "SHORT"} | {"DEMONYM"}
        stem_tags = self.tags.get(word[:-1], NOTHING) if word[-1] == "s" else NOTHING
        if "proper" in stem_tags and toponyms.street(word[:-1], stem_tags) == "STREET":
            return found | {"STREET"}
        if kind := toponyms.street(word, tags):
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
        village = len(word) > 5 and word.endswith(words.VILLAGES) and not word.endswith("eau")
        if (region := toponyms.REGION.fullmatch(word)) and "KEEP" in self._part(region[2]):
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
                village &= head in words.VILLAGES or not {"common", "noun"} <= self.tags.get(head, NOTHING)
                village |= modifier in ("ober", "nieder") and len(head) < 5
                if head == "hausen" or (head in ("dorf", "leben", "kirchen") and not ordinary):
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
        return known or word.endswith(("chen", "chens", *words.DERIVED))

    def _modifier(self, word: str) -> str:
        """What is left of a compound without its head, the longest dictionary word that ends it."""
        for cut in range(3, len(word) - 2):
            head = self.tags.get(word[cut:], NOTHING)
            if "common" in head or ("noun" in head and len(word) - cut > 5) or word[cut:] in words.KEEP:
                return word[:cut]
        return ""

    def _hyphenated(self, word: str) -> set[str]:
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
        if "PLACE" in self._part("".join(pieces)):  # broken at the end of a line
            return {"STRANGE", "PLACE"}
        if pieces[-1] in words.DIRECTIONS and first and not first & {"COMMON", "KEEP"}:
            return {"STRANGE", "PLACE"}
        quarter = "CITY" in first and pieces[0] not in words.IDIOMS and not last & {"COMMON", "GUESSED"}
        quarter |= "METROPOLIS" in first and "COMMON" not in last
        quarter |= "TOWN" in last or "STRANGE" in last or pieces[-1] in words.CUES["COMPASS"]
        if "town" in tags or ("CITY" in first and quarter) or any({"PLACE", "CITY"} <= p for p in parts):
            return {"STRANGE", "PLACE"}
        if {"REGION", "STRANGE"} <= first and "COMMON" not in last:
            return {"STRANGE", "PLACE"}
        if len(pieces[0]) == 1 and (last & {"PLACE", "VILLAGE"} or pieces[-1].endswith(("mitte", "stadt"))):
            return {"STRANGE", "PLACE"}  # K-Kalk
        if "DEMONYM" in first and ending(pieces[-1], words.VENUES) == pieces[-1]:
            return {"STRANGE", "PLACE"}
        if {"VILLAGE", "GUESSED"} <= last and first & {"TOWN", "STRANGE"}:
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
        return {"PLAIN", "NOUN", *(("VILLAGE",) if (quarter and "TOWN" in first) or "CITY" in first else ())}

    def _new_part(self, piece: str) -> set[str]:
        if len(piece) < 3 or not piece.isalpha():
            return set()
        listed = self.overrides.get(piece, NOTHING)
        if listed & {"PLACE", "PERSON"}:
            return {*listed, "CITY" if "PLACE" in listed else "USUAL"}
        return {"KEEP"} if "KEEP" in listed else self._simple(piece)
