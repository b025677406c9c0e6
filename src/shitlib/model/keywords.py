"""The words that say what a German text is about."""

import re

MAX_KEYWORDS = 6

_TOKEN = re.compile(r"[^\W\d_]{1,40}(?:-[^\W\d_]{1,40}){0,3}|\d+|[.!?:\n\"„»(–]")
_WHEN_AND_HOW_MUCH = re.compile(
    r"(mon|diens|donners|frei|sams|sonn)tag|mittwoch|sonnabend|(jan|febr)uar$|märz$|april$|mai$|ju[nl]i$|august$"
    r"|(septem|okto|novem|dezem)ber$|(uhr|jahr|tag|woche|monat|stunde|minute|zeit|morgen|abend|nacht|ende|anfang"
    r"|prozent|euro|million|milliarde|(kilo)?meter|angabe|beispiel|mal|teil|rahmen|fall|sie|ihr|ihnen)(e?[nsm]?|er)$"
)
_GRAMMAR = frozenset(
    """aber alle allerdings als also am an auch auf aus außerdem bei beim bereits bis da dabei daher damit
    danach dann darum das dass dazu dem den denn der des deshalb die dies diese diesem diesen dieser dieses
    doch dort du durch ein eine einem einen einer eines einige er es etwa für gegen gestern hat heute hier ich
    im in ist jede jeder jedoch jetzt kein keine laut man manchmal mein meine mit nach nachdem nicht noch nun
    nur ob obwohl oder oft ohne schon sein seine seit sie sind so trotz über um und unser unsere unter viele
    vom von vor während war warum was wegen weil wenn wer wie wir wird wo zu zum zur zwei drei""".split()  # noqa: SIM905
)


def keywords(text: str) -> dict[str, float]:
    """Up to `MAX_KEYWORDS` nouns with weights that sum to one: the frequent, early and long ones."""
    tokens = _TOKEN.findall(text)
    lower_case = {token for token in tokens if token.islower()}
    sums: dict[str, float] = {}
    for place, (before, token) in enumerate(zip([".", *tokens], tokens, strict=False)):
        folded = token.lower()
        if len(token) < 3 or not token[0].isalpha() or folded in _GRAMMAR or _WHEN_AND_HOW_MUCH.match(folded):
            continue
        # German marks its nouns by a capital, which says little at the start of a sentence.
        noun = 0.01 if token.islower() or folded in lower_case else 1.0 if before[0].isalnum() else 0.3
        sums[token] = sums.get(token, 0.0) + noun * min(len(token), 10) * (1 + 2 / (1 + place / 15))
    best = sorted(sums, key=lambda word: -sums[word])[:MAX_KEYWORDS]
    best = [word for word in best if sums[word] >= 0.1 * sums[best[0]]]
    return {word: sums[word] / sum(sums[other] for other in best) for word in best}
