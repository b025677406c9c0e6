"""The words that say what a German text is about."""

import math
import re
from collections.abc import Iterable

MAX_KEYWORDS = 6

_TOKEN = re.compile(r"[^\W\d_]{1,40}(?:-[^\W\d_]{1,40}){0,3}|\d+|[.!?:\n\"„»(–]")
_WHEN_AND_HOW_MUCH = re.compile(
    r"(mon|diens|donners|frei|sams|sonn)tag|mittwoch|sonnabend|(jan|febr)uar$|märz$|april$|mai$|ju[nl]i$|august$"
    r"|(septem|okto|novem|dezem)ber$|(uhr|jahr|tag|woche|monat|stunde|minute|zeit|morgen|abend|nacht|ende|anfang"
    r"|prozent|euro|million|milliarde|(kilo)?meter|\w*angabe|beispiel|mal|teil|rahmen|fall|sie|ihr|ihnen"
    r"|\w*mittag|wochenende|information|mensch|person|nähe|höhe|hilfe|gr[uü]nd|folge|zahl|laufe?|jährige?|alter|erkenntniss?|\w*bericht|stand)(e?[nsm]?|er)$"
)
GRAMMAR = frozenset(
    """aber alle allerdings als also am an auch auf aus außerdem bei beim bereits bis da dabei daher damit
    danach dann darum das dass dazu dem den denn der des deshalb die dies diese diesem diesen dieser dieses
    doch dort du durch ein eine einem einen einer eines einige er es etwa für gegen gestern hat heute hier ich
    im in ist jede jeder jedoch jetzt kein keine laut man manchmal mein meine mit nach nachdem nicht noch nun
    nur ob obwohl oder oft ohne schon sein seine seit sie sind so trotz über um und unser unsere unter viele
    vom von vor während war warum was wegen weil wenn wer wie wir wird wo zu zum zur zwei drei""".split()  # noqa: SIM905
)


def _stands_alone(tokens: list[str], place: int) -> float:
    """How surely a capitalised word is a noun that can be moved into another sentence as it is."""
    token, before = tokens[place], [".", *tokens[max(place - 3, 0) : place]]
    after = tokens[place + 1] if place + 1 < len(tokens) else "."
    doubts = [
        (not before[-1][0].isalnum(), 0.5),  # any word has a capital at the start of a sentence
        (after[0].isupper(), 0.15),  # an adjective, title or first name: Freiburger Schule
        (before[-1][0].isupper() and before[-1].lower() not in GRAMMAR, 0.3),  # the end of a name
        (token.endswith("s") and not {"des", "eines", "wegen"}.isdisjoint(before), 0.1),  # a genitive
        (token.endswith(("ern", "eln")), 0.3),  # a dative
        (token.endswith(("ischen", "lichen", "ische", "liche", "enden")), 0.3),
    ]
    return math.prod(factor for doubt, factor in doubts if doubt)


def keywords(text: str) -> dict[str, float]:
    """Up to `MAX_KEYWORDS` nouns with weights that sum to one: the frequent, early and long ones."""
    tokens = _TOKEN.findall(text)
    lower_case = {token for token in tokens if token.islower()}
    sums: dict[str, float] = {}
    for place, token in enumerate(tokens):
        folded = token.lower()
        if len(token) < 3 or not token[0].isalpha() or folded in GRAMMAR or _WHEN_AND_HOW_MUCH.match(folded):
            continue
        noun = 0.002 if token.islower() or folded in lower_case else _stands_alone(tokens, place)
        sums[token] = sums.get(token, 0.0) + noun * min(len(token), 10) * (1 + 2 / (1 + place / 15))
    best = sorted(sums, key=lambda word: -sums[word])[:MAX_KEYWORDS]
    best = [word for word in best if sums[word] >= 0.15 * sums[best[0]]]
    return {word: sums[word] / sum(sums[other] for other in best) for word in best}


def holds(line: str, words: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line) for word in words)
