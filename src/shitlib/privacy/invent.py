"""The invented world: towns in four styles, streets and people."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from shitlib.privacy import lexicon, words

# Each style is a list of beginnings and a list of endings.
STYLES = {
    "comic": (
        """Schnarch Glibber Knatter Wusel Mampf Schlabber Quassel Dusel Kicher Bibber Muffel Trödel Zappel
        Nörgel Schlotter Krümel Motz Plumps Schwurbel Grummel Brabbel Kuddel Flausch Rumpel""",
        "hausen ingen heim dorf stedt büttel bach hofen roda furt",
    ),
    "science fiction": (
        "Quark Warp Photon Plasma Orbit Pulsar Cyber Zyklo Nano Turbo Vektor Quasar",
        "polis port dock tron grad plex trop werk",
    ),
    "fantasy": (
        "Drachen Elfen Troll Kobold Runen Greifen Wichtel Nixen Gnomen Zauber Orakel Feen",
        "fels hort klamm moor zinne quell gard schlund",
    ),
    "Asian-sounding": (
        "Miso Tofu Wasa Yuzu Mochi Bao Kimu Zen Panko Wokka",
        "yama kawa shan jing moto saki",
    ),
}
STREET_STEMS = """Glibber Wusel Mampf Schlabber Quassel Dusel Kicher Bibber Muffel Trödel Zappel Nörgel Krümel
    Plumps Schwurbel Grummel Brabbel Flausch Warp Pulsar Quasar Kobold Wichtel Orakel Tofu Mochi Wackel
    Schnarch Knatter Pudding Gurken Socken Schluckauf Popcorn Konfetti Zwiebel Murmel Kitzel Waffel Yeti"""
# The last part of a real street or landscape stays, since it decides the gender.
HEADS = words.STREETS + words.WAYS + words.VENUES
LANDSCAPES = ("stadt", "berg", "wald", "feld", "hof", "tal", "see", "bach")
MALE = "Zappo Knuffo Wumbert Fipsi Grummbert Bimbold Schnuffo Quirlin Mumpfred Zwirbert Plumbert Dusolf"
FEMALE = "Wuselinde Knuffa Zappeline Flausi Quirla Bimbine Mumpfine Zwirbella Trödelia Schnuffa Kichera"
SURNAMES = (
    "Knatter Wusel Schlabber Quassel Zappel Nörgel Bibber Schwurbel Grummel Flausch Plumps Mampf",
    "bock zahn hupf kötter bart wurz zipf nuss",
)
INITIALS, SIGNATURE = "QXY", "qxy"
# No real postcode, area code, registration district or domain looks like these.
POSTCODE, AREA_CODE, PLATE_DISTRICT, DOMAIN = "00", "0000", "QX", "example"


def _combine(beginnings: str, endings: str) -> list[str]:
    """Every pairing that is not by chance a real word or name."""
    real = lexicon.load().tags
    names = (a + b for a, b in product(beginnings.split(), endings.split()))
    return [name for name in names if name.casefold() not in real]


@cache
def towns() -> dict[str, list[str]]:
    """The invented towns, by style."""
    return {style: _combine(*parts) for style, parts in STYLES.items()}


@cache
def surnames() -> list[str]:
    return _combine(*SURNAMES)


def demonym(town: str) -> str:
    """Schnarchhausen gives Schnarchhausener, Wuselingen Wuselinger."""
    word = town.split()[0]
    return (word.removesuffix("en") if word.endswith("ingen") else word.removesuffix("e")) + "er"


def forms(extra: Iterable[str] = ()) -> frozenset[str]:
    """Every case-folded word that an invented town or person, ours or of `extra`, can turn into."""
    places = [*(town for style in towns().values() for town in style), *extra]
    names = [*places, *surnames(), MALE, FEMALE, *INITIALS, SIGNATURE]
    found = {word + suffix for name in names for word in name.split() for suffix in ("", "s")}
    found |= {demonym(town) + suffix for town in places for suffix in ("", "n", "s", "in", "innen")}
    return frozenset(word.casefold() for word in found)
