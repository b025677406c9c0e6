"""A smaller alphabet: rare characters are folded into common ones, or deleted."""

import re
import string
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.corpus.table import TEXT_FIELDS, Funnel, Outcome, complete
from shitlib.errors import ShitlibError
from shitlib.stats.characters import inventory
from shitlib.stats.words import needed

COVERAGE = 0.999
GERMAN = f"{string.ascii_letters}äöüÄÖÜß{string.digits} "
KEEP = ".,:;!?-–\"'/#%&§€()*+"
MOST_LOST = 0.25  # share of a text's letters; beyond it the text is in another script

# What Unicode's decomposition does not fold, or folds badly ("1½" is not "11/2").
_LIKENESSES = (
    "øo ØO łl ŁL đd ĐD ðd ıi þth ÞTh æae ÆAe œoe ŒOe ẞSS ×x ⁄/ [( ]) {( }) |/ •- ·- ‐- ‑- −- —– "
    "„\" “\" ”\" «\" »\" ‚' ‘' ’' ´' `'"
)
_LIKE = {pair[0]: pair[1:] for pair in _LIKENESSES.split()} | {"™": "", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
_LIKE |= {"$": " Dollar ", "£": " Pfund ", "°": " Grad "}


def choose_cutoff(characters: pd.DataFrame, coverage: float = COVERAGE) -> int:
    """The highest count such that the characters at least that common make up `coverage` of the text."""
    rank = needed(characters, coverage)
    return int(characters["count"].iloc[rank - 1]) if rank else 0


def plan(
    characters: pd.DataFrame, coverage: float = COVERAGE, keep: str | None = None, cutoff: int | None = None
) -> pd.DataFrame:
    """An `inventory` with each character's `fate` (common, protected, folded or deleted) and `replacement`.

    `keep` adds to the protected characters, `GERMAN` and `KEEP`. A `cutoff` overrides `coverage`.
    """
    if cutoff is not None and cutoff < 0:
        raise ShitlibError(f"The cut-off is a count of characters, so it cannot be {cutoff}.")
    common = characters["count"] >= (choose_cutoff(characters, coverage) if cutoff is None else cutoff)
    kept = {*characters["character"][common], *GERMAN, *KEEP, *unicodedata.normalize("NFC", keep or "")}
    replacements = pd.Series([_fold(c, kept) for c in characters["character"]], characters.index, "str")
    fate = np.select(
        [common, characters["character"].isin(kept), replacements != ""],
        ["common", "protected", "folded"],
        "deleted",
    )
    return characters.assign(fate=fate, replacement=replacements)


def _fold(character: str, kept: set[str]) -> str:
    if character in kept:
        return character
    if character.isspace():
        return " "
    parts = _LIKE.get(character, unicodedata.normalize("NFKD", character))
    folded = "".join(p if p in kept else _LIKE.get(p, p) for p in parts if not unicodedata.combining(p))
    return folded if kept.issuperset(folded) else ""


def fold(
    table: pd.DataFrame, coverage: float = COVERAGE, keep: str | None = None, cutoff: int | None = None
) -> Outcome:
    """Carry out the `plan` for a table's own characters. A text in another script is not kept in scraps."""
    funnel = Funnel(complete(table))
    # An umlaut in two pieces would lose its dots.
    funnel.change("Unicode NFC", **{f: _composed(funnel.rows[f]) for f in TEXT_FIELDS})
    fates = plan(inventory(funnel.rows), coverage, keep, cutoff)
    folded = fates[fates["fate"] == "folded"]
    folds = dict(zip(folded["character"], folded["replacement"], strict=True))
    deleted = "".join(fates["character"][fates["fate"] == "deleted"])

    funnel.drop("headline mostly rare characters", _mostly(funnel.rows["headline"], deleted))
    teasers = funnel.rows["teaser"]
    funnel.change("teaser mostly rare characters", teaser=teasers.mask(_mostly(teasers, deleted)))
    funnel.change("rare characters folded", **{f: _replace(funnel.rows[f], folds) for f in TEXT_FIELDS})
    gaps = dict.fromkeys(deleted, "")
    funnel.change("rare characters deleted", **{f: _replace(funnel.rows[f], gaps) for f in TEXT_FIELDS})
    funnel.drop("empty headline", funnel.rows["headline"].isna())
    return funnel.outcome()


def _composed(texts: pd.Series) -> pd.Series:
    return texts.str.normalize("NFC") if texts.str.contains("[\u0300-\u036f]").any() else texts


def _holding(texts: pd.Series, characters: str) -> np.ndarray:
    if not characters:
        return np.zeros(len(texts), bool)
    codes = "".join(rf"\x{{{ord(character):x}}}" for character in characters)
    return np.asarray(pc.match_substring_regex(pa.array(texts), f"[{codes}]").fill_null(False))


def _mostly(texts: pd.Series, deleted: str) -> np.ndarray:
    letters = frozenset(filter(str.isalpha, deleted))
    mostly = _holding(texts, "".join(letters)).copy()
    mostly[mostly] = [
        sum(map(letters.__contains__, text)) > MOST_LOST * sum(map(str.isalpha, text))
        for text in texts[mostly]
    ]
    return mostly


def _replace(texts: pd.Series, replacements: dict[str, str]) -> pd.Series:
    """A deleted symbol leaves a space where it kept two words or numbers apart."""
    holding = _holding(texts, "".join(replacements))
    if not holding.any():
        return texts
    runs = re.compile(f"[{re.escape(''.join(replacements))}]+")

    def substitute(run: re.Match[str]) -> str:
        new = "".join(replacements[character] for character in run[0])
        before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
        symbol = any(unicodedata.category(character)[0] in "SP" for character in run[0])
        if not new and symbol and before.isalnum() and after.isalnum():
            return " "
        return new if after.isalnum() else new.rstrip(" ") or new

    result = texts.copy()
    result.array[holding] = [
        re.sub(" +", " ", runs.sub(substitute, t)).strip() or None for t in texts[holding]
    ]
    return result
