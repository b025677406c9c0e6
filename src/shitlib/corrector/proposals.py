"""The edits worth a look at each word, and what can be said of them without their context."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix

from shitlib.corrections import edits
from shitlib.corrections.confusions import written
from shitlib.corrections.edits import Tokens
from shitlib.corrector.cloze import Array
from shitlib.corrector.lexicon import CACHED, Lexicon, capital, flip, key, lemmas, zipf
from shitlib.corrector.spelling import Speller

EDITABLE = re.compile(r"(?=.{1,40}$)[A-Za-zÀ-ÖØ-öø-ÿ]+(?:-[A-Za-zÀ-ÖØ-öø-ÿ]+)*|[,.;:!?]")
FORMS = 7
PRONOUNS = frozenset(["ich", "du", "er", "sie", "Sie", "es", "wir", "man", "sich"])
POLITE = frozenset(
    ["sie", "ihnen", "ihr", "ihre", "ihren", "ihrem", "ihrer", "ihres", "du", "dir", "dich", "ich"]
)
# How an edit came to be proposed. LEARNED means by a counted confusion and in no other way.
CASE, INFLECTION, LISTED, SPELLING, SPLIT, JOIN, SWAP, DELETION, INSERTION, LEARNED = range(10)
_ENDING = re.compile(r"(?<=...)e[mnrs]?$")
_PLAIN = str.maketrans("äöüß", "aous")


class Proposal(NamedTuple):
    """All numbers, like `Word`. The fields from `route` on are features."""

    edit: int
    letters: int  # a hash of the letters that go and come
    first: int
    last: int
    first_class: int
    last_class: int
    route: int
    width: int
    size: int
    kind: int
    rank: int
    distance: int
    plain_distance: int
    growth: int
    shared_start: int
    shared_end: int
    case_change: int
    same_lemma: int
    new_seen: float
    new_zipf: float
    new_listed: int


class Block(NamedTuple):
    numbers: Array  # a `Proposal` a row
    new: list[Tokens]


def edit_key(old: Tokens, new: Tokens) -> int:
    return key(" ".join(old)) << 20 ^ key(" ".join(new))  # 52 bits, exact in a float


def editable(tokens: Tokens) -> bool:
    return all(map(EDITABLE.fullmatch, tokens))


class Proposer:
    """`learned` holds, for a token or two, what they were corrected to in real pairs."""

    def __init__(self, lexicon: Lexicon, learned: Mapping[Tokens, Sequence[Tokens]]) -> None:
        self.lexicon, self.learned, self.speller = lexicon, learned, Speller(lexicon)
        self.forms: dict[str, list[str]] = defaultdict(list)
        for word in lexicon.spellings:
            self.forms[lemmas().get(word, word)].append(word)
        self.listed = defaultdict(list)
        for wrong, right in written():
            self.listed[wrong].append(right)
        self.blocks: dict[tuple[str, bool], Block] = {}
        self.of_two = lru_cache(CACHED)(self._of_two)
        # Row `c` inserts the word of class `c`.
        self.insertions = self._block((), False, [((name,), INSERTION, 0) for name in lexicon.classes])
        self.insertable = np.array([name.isalpha() or name in ",.?" for name in lexicon.classes])

    def prepare(self, wanted: Iterable[tuple[str, bool]]) -> None:
        """Fill `blocks` for these tokens, each with whether it opens a sentence."""
        if len(self.blocks) > CACHED:
            self.blocks.clear()
        missing = [entry for entry in dict.fromkeys(wanted) if entry not in self.blocks]
        words = {
            token for token, _ in missing if len(token) > 1 and editable((token,)) and not token.isupper()
        }
        suggestions = self.speller.suggest(words)
        for token, opening in missing:
            found = self._of_one(token, opening, suggestions.get(token)) if editable((token,)) else ()
            self.blocks[token, opening] = self._block((token,), opening, found)

    def _of_one(
        self, token: str, opening: bool, suggestions: list[str] | None
    ) -> Iterator[tuple[Tokens, int, int]]:
        lexicon = self.lexicon
        word = lexicon.usual(token) if opening else token
        polite = token.startswith("Ihr") and token.lower() in POLITE

        def cased(new: str) -> Tokens:
            return (capital(new) if polite or (opening and token[0].isupper()) else new,)

        if suggestions is not None:
            if self._may_flip(token, opening):
                yield (flip(token),), CASE, 0
            unknown = token.lower() not in self.speller.by_lower
            spelt = [(cased(new), SPELLING, rank) for rank, new in enumerate(suggestions)]
            yield from spelt if unknown else ()
            forms = self._forms(token.lower() if polite else word)
            yield from ((cased(new), INFLECTION, rank) for rank, new in enumerate(forms))
            yield from ((cased(new), LISTED, 0) for new in self.listed.get(word, ()))
            yield from spelt
            for cut in range(2, len(token) - 1) if unknown else ():
                front, back = token[:cut], self.speller.by_lower.get(token[cut:].lstrip("-").lower())
                # Two nouns make a compound, not two words.
                if (
                    back
                    and min(zipf(front), zipf(back)) > 3.5
                    and (lexicon.usual(front).islower() or back.islower())
                ):
                    yield (front, back), SPLIT, 0
        if token in lexicon.class_ids and not opening:
            yield (), DELETION, 0
        yield from ((new, LEARNED, 0) for new in self.learned.get((token,), ()))

    def _may_flip(self, token: str, opening: bool) -> bool:
        lexicon, other = self.lexicon, flip(token)
        if opening:
            return token[0].islower() or token.lower() in POLITE
        if token.lower() in POLITE or lexicon.counts.get(other, 0) * 60 > lexicon.counts.get(token, 0):
            return True
        return token not in lexicon.counts and (
            other in lemmas() or bool(token.islower() and lexicon.head(other))
        )

    def _forms(self, word: str) -> list[str]:
        """Other inflections of the word, the most alike first."""
        found = list(self.forms.get(lemmas().get(word, word), ()))
        stem = _ENDING.sub("", word)
        for ending in ("", "e", "en", "em", "er", "es") if word[0].islower() else ("", "e", "en"):
            if self.lexicon.knows(stem + ending) and (word[0].islower() or not found):
                found.append(stem + ending)
        others = (form for form in dict.fromkeys(found) if form != word)
        return sorted(others, key=lambda form: OSA.distance(word, form) - zipf(form))[:FORMS]

    def _of_two(self, left: str, right: str, opening: bool) -> Block | None:
        found: list[tuple[Tokens, int, int]] = []
        nouns = (
            left[0].isupper()
            and right[0].isupper()
            and not opening
            and left in lemmas()
            and right in lemmas()
        )
        for link in ("", "s") if nouns else ("",):
            joined = self.speller.by_lower.get((left + link + right).lower())
            if joined or (nouns and not link):
                joined = joined or left + right.lower()
                found.append(((capital(joined) if opening else joined,), JOIN, 0))
        if not opening and (left in PRONOUNS) != (right in PRONOUNS):
            other = left if right in PRONOUNS else right
            if other.islower() and lemmas().get(other, "").endswith("n"):
                found.append(((right, left), SWAP, 0))
        found += ((new, LEARNED, 0) for new in self.learned.get((left, right), ()))
        return self._block((left, right), opening, found) if found and editable((left, right)) else None

    def _block(self, old: Tokens, opening: bool, found: Iterable[tuple[Tokens, int, int]]) -> Block:
        rows: dict[Tokens, Proposal] = {}
        for new, route, rank in found:
            if new != old and new not in rows:
                rows[new] = self._describe(old, new, opening, route, rank)
        return Block(np.array(list(rows.values()), float).reshape(-1, len(Proposal._fields)), list(rows))

    def _describe(self, old: Tokens, new: Tokens, opening: bool, route: int, rank: int) -> Proposal:
        word = self.lexicon.word
        first, last = word((new or old)[0], opening), word((new or old)[-1], opening and len(new) < 2)
        before, after = " ".join(old), " ".join(new)
        wrong, right = before.lower(), after.lower()
        start = Prefix.similarity(wrong, right)
        end = Postfix.similarity(wrong[start:], right[start:])
        return Proposal(
            edit_key(old, new),
            key(f"{wrong[start : len(wrong) - end]} {right[start : len(right) - end]} {end > 0}"),
            *(first.key, last.key, first.cls, last.cls, route, len(old), len(new)),
            edits.KINDS.index(edits.kind(old, new)),
            rank,
            OSA.distance(wrong, right),
            OSA.distance(wrong.translate(_PLAIN), right.translate(_PLAIN)),
            len(right) - len(wrong),
            start,
            end,
            after[:1].isupper() - before[:1].isupper(),
            bool(old) and word(old[0], opening).lemma == first.lemma,
            *(first.seen, first.zipf, first.listed),
        )
