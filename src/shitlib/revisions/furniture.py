"""What a page prints around a title: badges, bylines and clocks. They change without anyone editing."""

import re

from shitlib import text

_PAYWALL = (
    r"(?:SZ|Spiegel|SPIEGEL|Bild|BILD|Welt|WELT|Stern|stern|RND|NOZ|MZ|WAZ) ?(?:[Pp]lus|PLUS)(?![a-zäöü])"
    r"|(?:[ZSFHT]\+(?![A-Z]\b)|(?:FAZ|SZ|RP|RND|Spiegel|SPIEGEL|heise|ZEIT)\+)(?!\+)"
    r"(?: ?\(abopflichtiger Inhalt\))?"
)
# Scraped pages glue a genre label to the title that follows it.
_GENRES = "Meinung|Live|Exklusiv|News|Update|Tests|Hintergrund|Ratgeber|Alert|Video|Podcast|SZ Magazin"
_NAME = r"(?:[A-ZÄÖÜÉ][\w.'’-]+|von|van|de|zu)"
_LEADING = re.compile(rf"^(?:[(\[]?(?:{_PAYWALL})[)\]]?[\s;:|•–-]*|(?:{_GENRES})(?=:?[A-ZÄÖÜ\d„“\"»])|:\s*)+")
_PIECES = re.compile(
    rf" • (?:Das Beste aus )?(?:{_PAYWALL})(?: ?Empfehlung)?"
    rf"|[ |•–-]{{1,3}}[(\[]?(?:{_PAYWALL})[)\]]?$"
    r"| Zur Merkliste hinzufügen"
    r"| Vor (?:weniger als )?(?:\d+|eine[mr]) (?:Min(?:uten?)?|Stunden?|Tag(?:en)?)$"
    r"|(?: \d\d?\. \w+(?: \d{4})?,)? \d\d[.:]\d\d Uhr •.{0,60}$"
    r"| \d+ Min$"
)
_BYLINE = re.compile(
    r"(?<![:–-]) (?:Von|(?:Eine? [A-ZÄÖÜ][\w-]+|Die [\w-]*[Kk]olumne|Aufgezeichnet) von|Aus \S+ berichte[nt])"
    rf" {_NAME} {_NAME}(?:,? (?:{_NAME}|und|\({_NAME}\))){{0,20}}$"
)
_CUT = re.compile(r"[\s–-]{0,3}\[?\.\.\.\]?$")


def bare(title: str) -> str:
    """The title as its editor wrote it. Plus boxes stay, since a ticker may live wholly inside one."""
    title = " ".join(title.replace("\u00ad", "").split())
    rest = _LEADING.sub("", title)
    for pattern in (_PIECES, _PIECES, _BYLINE):  # twice, as one ending can hide another
        rest = pattern.sub("", rest)
    return rest or title


def uncut(texts: list[str]) -> list[str]:
    """One item's texts, with each that a page cut off with `…` replaced by a longer one that it begins."""
    composed = text.compose(texts)
    stems = [_CUT.sub("", one) for one in composed]
    longest = sorted(range(len(texts)), key=lambda at: (-len(stems[at]), len(composed[at])))
    return [
        one if stem == whole else next(texts[at] for at in longest if stems[at].startswith(stem))
        for one, whole, stem in zip(texts, composed, stems, strict=True)
    ]
