"""Districts, squares and stops that dictionaries take for ordinary words, told by how a corpus uses them.

One sentence cannot show that "am Weinstock" names a place. A corpus can: there the word also follows
"Haltestelle" or a town and a hyphen, it mostly says where, and nobody ever writes "ein Weinstock".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from shitlib.privacy import tokens, words
from shitlib.privacy.traits import Traits

CUES = "|".join(cue for cue in words.CUES if cue != "AREA")
CANDIDATE = f"CAP&!KEEP|IDIOM|INFLECTED|DEMONYM|WAY|STREET|PLACE|TIME|ABSTRACT|UPPER|FIGURE|AREA|{CUES}"
PHRASINGS = {
    "named": [
        "QUARTER|STOP|richtung|fahrtrichtung|ecke|höhe|bereich QUOTE? [CAP] !CAP|FIGURE",
        "@street SLASH [CAP] !CAP",
        "@place SLASH [CAP] SLASH|COLON",
        "[CAP] SLASH @street",
        "@place COMMA [CAP] COMMA|SLASH",
        "AT [@place] !CAP",
        "AREA&SEAT|polizei|stadt|gemeinde [@place]",
        "EDGE [CAP] SLASH @place",
    ],
    "dateline": ["EDGE [CAP] COLON"],
    "where": ["im|am|zum|zur|vom|in|nach QUOTE? [CAP]", "an|auf|in|von der|die QUOTE? [CAP]"],
    "counted": ["ONE ADJECTIVE? [CAP]"],
}
PATTERNS = [(use, rule) for use, rules in PHRASINGS.items() for text in rules for rule in tokens.parse(text)]
LITERALS = {word for rules in PHRASINGS.values() for text in rules for word in tokens.literals(text)}
# Parts that every town has.
ANYWHERE = (
    "gebiet",
    "gelände",
    "bereich",
    "mitte",
    "stadtzentrum",
    "autobahn",
    "seite",
    "eingang",
    "ausgang",
)

LEAST_NAMED = 2
NAMED_SHARE, NAMED_SHARE_IF_COMMON = 0.03, 0.5
PLACE_SHARE = 0.6
COUNTED_SHARE = 0.02


class Tally:
    """How often each word was used in each way. Batches add up."""

    def __init__(self) -> None:
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, found: tokens.Tokens) -> None:
        """Count in texts that the rules have marked."""
        uses: dict[str, list[tokens.Positions]] = {use: [] for use in PHRASINGS}
        for use, rule in PATTERNS:
            uses[use].append(found.matches(rule) + rule.marked[0])
        rest = found.where(CANDIDATE)
        self._count("all", found, rest)
        for use, matches in uses.items():  # each token counts for the first use that it fits
            fits = np.isin(rest, np.concatenate(matches), kind="table")
            self._count(use, found, rest[fits])
            rest = rest[~fits]

        joined = found.where("@place&PLACE")
        joined = joined[found.fit("AT", joined - 1) | found.fit("COLON|SLASH", joined + 1)]
        for code, times in zip(*np.unique(found.codes[joined], return_counts=True), strict=True):
            town, _, district = found.vocabulary[code].partition("-")
            if district.isalpha() and "CITY" in found.judge(town):
                self.uses["joined"][district] += int(times)

    def _count(self, use: str, found: tokens.Tokens, positions: tokens.Positions) -> None:
        counts = np.bincount(found.codes[positions])
        seen = np.flatnonzero(counts)
        spelt = map(found.vocabulary.__getitem__, seen.tolist())
        self.uses[use].update(dict(zip(spelt, counts[seen].tolist(), strict=True)))

    def names(self, judge: tokens.Judging) -> list[str]:
        """The words that are used as names of places, and hardly ever otherwise."""
        uses, found = self.uses, []
        for word, named in (uses["named"] + uses["joined"]).items():
            if named < LEAST_NAMED or not uses["all"][word] or word.lower().endswith(ANYWHERE):
                continue
            traits, total = judge(word), uses["all"][word] + uses["joined"][word]
            named += uses["dateline"][word]
            everyday = {"COMMON", "NOUN", "TOWN"} <= traits and len(word) < 9  # Essen is eaten in Essen too
            if (
                not everyday
                and named >= total * (NAMED_SHARE_IF_COMMON if "COMMON" in traits else NAMED_SHARE)
                and named + uses["where"][word] >= total * PLACE_SHARE
                and uses["counted"][word] <= total * COUNTED_SHARE
            ):
                found.append(word)
        return sorted(found)


def knowing(names: Iterable[str], judge: tokens.Judging) -> tokens.Judging:
    """A judge that gives the trait LOCAL to these names, also in capitals and after a town's name."""
    spellings = {form for name in names for form in (name, name.upper())}

    def local_judge(token: str) -> Traits:
        traits = judge(token)
        is_local = token in spellings or token.rpartition("-")[2] in spellings
        return traits | {"LOCAL"} if is_local and "KEEP" not in traits else traits

    return local_judge if spellings else judge
