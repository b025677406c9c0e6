"""Just enough German declension to put any noun after any article."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GENDERS = "mfnp"  # masculine, feminine, neuter, plural
NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = range(4)

# Adjective endings: one string per case, one ending per gender.
STRONG = ("er e es e", "en e es e", "em er em en", "en er en er")
WEAK = ("e e e en", "en e e en", "en en en en", "en en en en")
MIXED = ("er e es e", "en e es e", "en en en en", "en en en er")
POSSESSIVE = ("er e es en", "en e es en", "en en en en", "en en en en")


class Article(NamedTuple):
    case: int
    adjectives: tuple[str, ...]
    forms: str  # one per gender, between slashes

    @property
    def endings(self) -> list[str]:
        return self.adjectives[self.case].split()


# Templates are written as if every noun were masculine, so that form names the article.
ARTICLES = {
    "nom": Article(NOMINATIVE, STRONG, "///"),
    "akk": Article(ACCUSATIVE, STRONG, "///"),
    "dat": Article(DATIVE, STRONG, "///"),
    "ein": Article(NOMINATIVE, MIXED, "ein/eine/ein/"),
    "einen": Article(ACCUSATIVE, MIXED, "einen/eine/ein/"),
    "einem": Article(DATIVE, MIXED, "einem/einer/einem/"),
    "eines": Article(GENITIVE, MIXED, "eines/einer/eines/mehrerer"),
    "der": Article(NOMINATIVE, WEAK, "der/die/das/die"),
    "den": Article(ACCUSATIVE, WEAK, "den/die/das/die"),
    "dem": Article(DATIVE, WEAK, "dem/der/dem/den"),
    "des": Article(GENITIVE, WEAK, "des/der/des/der"),
    "im": Article(DATIVE, WEAK, "im/in der/im/in den"),
    "am": Article(DATIVE, WEAK, "am/an der/am/an den"),
    "vom": Article(DATIVE, WEAK, "vom/von der/vom/von den"),
    "zum": Article(DATIVE, WEAK, "zum/zur/zum/zu den"),
    "er": Article(NOMINATIVE, WEAK, "er/sie/es/sie"),
    "ihn": Article(ACCUSATIVE, WEAK, "ihn/sie/es/sie"),
    "ihm": Article(DATIVE, WEAK, "ihm/ihr/ihm/ihnen"),
    # These lack their stem, which depends on the owner.
    "sein": Article(NOMINATIVE, POSSESSIVE, "/e//e"),
    "seinen": Article(ACCUSATIVE, POSSESSIVE, "en/e//e"),
    "seinem": Article(DATIVE, POSSESSIVE, "em/er/em/en"),
    "seines": Article(GENITIVE, POSSESSIVE, "es/er/es/er"),
}
PRONOUNS = {"er", "ihn", "ihm"}
OWNER_STEMS = np.array(["sein", "ihr", "sein", "ihr"], object)


@cache
def nouns(listing: str) -> list[tuple[int, str]]:
    """Gender and noun of each entry of a listing such as `m Kiosk, Zeuge(n); f Apotheke`."""
    groups = (group.strip() for group in listing.split(";"))
    return [(GENDERS.index(group[0]), noun.strip()) for group in groups for noun in group[1:].split(",")]


@cache
def genders(listing: str) -> NDArray[np.intp]:
    return np.array([gender for gender, _ in nouns(listing)])


def decline(noun: str, gender: int, article: Article) -> str:
    """`~` takes the adjective ending; `(n)` marks a weak noun or a dative plural."""
    plural = GENDERS[gender] == "p"
    if "(" in noun:
        shown = article.case == DATIVE if plural else article.case != NOMINATIVE
        noun = re.sub(r"\((\w+)\)", r"\1" if shown else "", noun)
    elif article.case == GENITIVE and GENDERS[gender] in "mn" and not noun.endswith("~"):
        noun += (
            "ses"
            if noun.lower().endswith("bus")
            else "es"
            if noun.endswith(("s", "ß", "x", "z", "st"))
            else "s"
        )
    return noun.replace("~", article.endings[gender])


@cache
def declined(listing: str, article: str) -> NDArray[np.object_]:
    return np.array([decline(noun, gender, ARTICLES[article]) for gender, noun in nouns(listing)], object)


@cache
def article_forms(article: str) -> NDArray[np.object_]:
    return np.array(ARTICLES[article].forms.split("/"), object)


@cache
def with_article(listing: str, article: str) -> NDArray[np.object_]:
    phrases = article_forms(article)[genders(listing)] + " " + declined(listing, article)
    return np.array([phrase.lstrip() for phrase in phrases], object)
