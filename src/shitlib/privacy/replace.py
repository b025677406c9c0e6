"""Choosing, by a secret key, the invented stand-in for each span."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache

from shitlib.privacy import invent, shift
from shitlib.privacy.detect import Span
from shitlib.privacy.forms import ending, fold
from shitlib.privacy.invent import HEADS, LANDSCAPES
from shitlib.privacy.toponyms import DEMONYM, town_of
from shitlib.privacy.traits import Judge, Traits

# A town takes no article, so after one the stand-in needs a noun of the right gender.
AFTER_ARTICLE = dict.fromkeys(("im", "am", "vom", "zum", "beim", "dem"), "park")
AFTER_ARTICLE |= {"ins": "viertel", "das": "viertel", "des": "parks", "den": "park"}
AFTER_ARTICLE |= dict.fromkeys(("der", "die", "zur"), "siedlung")
OWN_SHARE = 4  # one stand-in in four comes from the user's list, however short it is


class Replacer:
    """Places depend on the key alone. Persons, ages, dates and contact data also depend on the row."""

    def __init__(self, key: bytes, judge: Judge, towns: Sequence[str], surnames: Sequence[str]) -> None:
        self._hash = hashlib.blake2b(key=hashlib.sha256(key).digest(), digest_size=8)
        self._judge = judge
        self._towns = [town for style in invent.towns().values() for town in style]
        self._own_towns, self._own_surnames = towns, surnames
        self._stems = invent.STREET_STEMS.split()
        self._place = lru_cache(2**17)(self._new_place)

    def number(self, purpose: str, value: str) -> int:
        keyed = self._hash.copy()
        keyed.update(f"{purpose}\0{value}".encode())
        return int.from_bytes(keyed.digest())

    def rewrite(self, text: str, spans: Sequence[Span], row: int, cast: dict[str, str]) -> str:
        """`row` is the row's secret number, and `cast` holds the persons it has met so far."""
        pieces: list[str] = []
        done = 0
        for _, start, end, kind, word, traits, before in spans:
            if kind == "age":
                new = shift.age(word, shift.YEARS[row % 4])
            elif kind == "date":
                new = shift.day(text[start:end], shift.DAYS[row // 4 % 4])
            elif kind in ("place", "demonym", "street", "address", "spot", "stem"):
                article = before.lower()
                if article not in AFTER_ARTICLE:
                    article = "der" if before.endswith("er") and before[0].isupper() else ""
                new = self._place(kind, word, traits, article)
            elif kind == "person":
                new = self._person(word, traits, before, row, cast)
            else:
                new = self._contact(kind, word, row)
            pieces += text[done:start], new
            done = end
        return "".join(pieces) + text[done:]

    def _pick(self, name: str, ours: Sequence[str], own: Sequence[str] = ()) -> str:
        number, share = divmod(self.number("name", name), OWN_SHARE)
        names = own if own and not share else ours
        chosen = names[number % len(names)]
        return chosen if not name.startswith(fold(chosen)) else self._pick(f"+{name}", ours)

    def _town(self, name: str) -> str:
        return self._pick(name, self._towns, self._own_towns)

    def _new_place(self, kind: str, word: str, traits: Traits, article: str) -> str:
        name = fold(word)
        if kind == "street":
            new = self._street(word, name)
        elif kind == "demonym":
            parts = DEMONYM.fullmatch(name)
            town = town_of(name.split("-")[-1], self._judge.overrides) or (parts[1] if parts else name)
            new = invent.demonym(self._town(town)) + (parts[2][2:] if parts else "")
        elif kind == "address":
            new = invent.demonym(self._town(name))
        elif kind == "stem":
            new = self._pick(name, self._stems)
        elif article and name.endswith(LANDSCAPES) and "METROPOLIS" not in traits:
            new = self._pick(name, self._stems) + ending(name, LANDSCAPES)
        elif kind == "spot" or (article and (article.endswith("m") or "CITY" not in traits)):
            new = self._pick(name, self._stems) + AFTER_ARTICLE.get(article, "park")
        else:
            new = self._named_town(word, name, traits)
        return new.upper() if word.isupper() and len(word) > 3 else new

    def _street(self, word: str, name: str) -> str:
        head = ending(name, HEADS) or "strasse"
        stem = self._pick(name.removesuffix(head).rstrip("-") or name, self._stems)
        return stem + (head if "strasse" in word.lower() else head.replace("strasse", "straße"))

    def _named_town(self, word: str, name: str, traits: Traits) -> str:
        if "GENITIVE" in traits:
            town = self._town(name[:-1])
            return town + ("" if town.endswith(("s", "x")) else "s")
        if "-" not in name:
            return self._town(name)
        # Köln-Kalk is Kalk, but Köln-Marathon stays a marathon.
        last = re.split("[-‐‑]", word)[-1]
        tail = self._judge(last)
        could_be_district = tail & {"GUESSED", "TOWN", "VILLAGE", "COMPASS", "WAY", "SHORT", "LAST"}
        if "PLAIN" in tail and not could_be_district and "LOCAL" not in traits:
            return f"{self._town(name.rsplit('-', 1)[0]).replace(' ', '-')}-{last}"
        return self._town(name if "COMPASS" in tail else fold(last))

    def _person(self, word: str, traits: Traits, before: str, row: int, cast: dict[str, str]) -> str:
        name = fold(word)
        genitive = "GENITIVE" in traits or (name.endswith("s") and name[:-1] in cast)
        name = name[:-1] if genitive else name
        if name not in cast:
            for attempt in range(8):  # two persons of one row should not become one
                seed = f"{row} {attempt} {name}"
                if len(name) == 1:
                    new = self._pick(seed, invent.INITIALS.replace(name.upper(), ""))
                elif len(name) < 4 and before == "(":
                    new = invent.SIGNATURE
                elif "FIRST" in traits and not ("LAST" in traits and before[0].isupper()):
                    new = self._pick(seed, (invent.FEMALE if "FEMALE" in traits else invent.MALE).split())
                else:
                    new = self._pick(seed, invent.surnames(), self._own_surnames)
                if new not in cast.values() and fold(new) != name:
                    break
            cast[name] = new
        new = cast[name] + ("s" if genitive and not cast[name].endswith("s") else "")
        return new.upper() if word.isupper() else new

    def _contact(self, kind: str, word: str, row: int) -> str:
        if kind in ("road", "house", "postcode"):
            number = self.number(kind, re.sub(r"\D", "", word) + (str(row) if kind == "house" else ""))
            if kind == "postcode":
                return f"{invent.POSTCODE}{number % 1000:03}"
            return re.sub(r"\d+", lambda old: _another(old[0], number), word)
        number = self.number(kind, f"{row} {word}")
        stem = fold(self._stems[number % len(self._stems)]).replace("ö", "oe")
        if kind == "phone":
            return f"{invent.AREA_CODE} {number % 900_000 + 100_000}"
        if kind == "plate":
            return f"{invent.PLATE_DISTRICT}-{stem[:2].upper()} {number % 899 + 100}"
        return f"post@{stem}.{invent.DOMAIN}" if kind == "email" else f"www.{stem}.{invent.DOMAIN}"


def _another(digits: str, number: int) -> str:
    """A different number of at most as many digits."""
    count = 10 ** min(len(digits), 3) - 1
    return str((int(digits[:9]) + number % (count - 1)) % count + 1)
