"""Rules that turn markup and badly encoded text into plain, uniformly spelled text."""

import html
import re
import unicodedata
from functools import partial
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.corpus.rules import Rule, each, put, replacing

# Only these may lack their semicolon. Browsers allow more, and so read "&notiz" as "¬iz".
_ENTITY_TAIL = r"#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};|(?:nbsp|quot|amp)\b|[aouAOU]uml|szlig"
_ENTITY = re.compile(rf"&(?:amp;|AMP;|#0?38;|#x26;)*({_ENTITY_TAIL})", re.ASCII)


def _character(found: re.Match[str]) -> str:
    name = found[1]
    if name in html5 or name[0] == "#":
        return html.unescape(f"&{name}")
    return html5.get(name.lower(), f"&{name}")


ENTITIES = Rule("entities", f"&(?:{_ENTITY_TAIL})", each(partial(_ENTITY.sub, _character)))

# A known name or an attribute makes a tag; "A5 -> A3", "<3" and "<unbekannt>" are text.
_ATTRIBUTE = r"""\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]*)"""
_ATTRIBUTES = rf"(?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s+[\w-]+)*)?\s*/?\s*"
_BLOCKS = (
    "p|div|h[1-6]|hr|[uod]l|li|d[td]|table|t[rdh]|thead|tbody|blockquote|pre|center|figure|figcaption|img|"
    "html|head|body|title|article|section|header|footer|aside|nav|main|iframe|video|audio|picture|source"
)
_INLINE = (
    r"a|b|i|u|s|em|strong|span|font|su[bp]|small|big|mark|abbr|cite|code|q|time|wbr|nobr|del|ins|[ovw]:\w+"
)

LINE_BREAKS = replacing(
    "line breaks",
    (rf"(?i)<\s*[/\\]?\s*br{_ATTRIBUTES}\\?/?>|\[br\s*/?\]|_x000[ad]_", " "),
    (r"\r\n?|[\n\v\f\x{2028}\x{2029}]", " "),
    (r"(?:\\r)?\\n(?:\\r|\\n)*([^a-zäöüß]|$)", r" \1"),  # spelled out; "C:\neu" is not
    (r"\\r\\n", " "),
)
TAGS = replacing(
    "tags",
    (r"(?is)<script(?:\s[^<>]*)?>[^<]*(?:<[^/s][^<]*)*</script>|<style(?:\s[^<>]*)?>[^<]*</style>", " "),
    (r"(?s)<!--.*?(?:-->|$)|<!(?i:doctype)[^<>]*>|<\?xml[^<>]*>", " "),
    (r"<!\[CDATA\[|\]\]>", ""),
    (rf"(?i)</?(?:{_BLOCKS}){_ATTRIBUTES}>", " "),
    (rf"(?i)<(?:{_INLINE}){_ATTRIBUTES}>|</[a-z][\w:-]*\s*>|<[a-z][\w:-]*{_ATTRIBUTE}{_ATTRIBUTES}>", ""),
    (r"(?i)<[a-z]+\s+[\w-]+=[^<>]*$", ""),  # a teaser that was cut in the middle of a tag
)

# UTF-8 read as Windows-1252, Latin-1 or Mac Roman. The first letters that German uses itself are left out,
# so that ftfy is not tempted by "Spaß…".
_SECOND_BYTE = r"[\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = rf"[Â-ÅÈÎ-Ñâðï]{_SECOND_BYTE}|[a-z ]Ã |√[§∂ºüÑñú©]"


def _decode_again(text: str) -> str:
    from ftfy import fix_encoding

    return fix_encoding(text)


def _as_windows(text: str) -> str:
    from ftfy.fixes import fix_c1_controls

    # Between letters, U+0085 is a line end and no "…".
    return fix_c1_controls(re.sub(r"(?<=\w)\x85(?=\w)", " ", text))


MOJIBAKE = Rule("wrong decoding", _MOJIBAKE, each(_decode_again))
WINDOWS_CHARACTERS = Rule("wrong decoding", r"[\x{80}-\x{9f}]", each(_as_windows))
CONTROLS = replacing(
    "control characters",
    (r"[\x00-\x08\x0e-\x1f\x7f-\x9f\p{Cf}\p{Co}\x{fe00}-\x{fe0f}\x{fffc}\x{fffe}\x{ffff}]|\x{fffd}+$", ""),
)
NFC = Rule("Unicode NFC", r"[^\x00-\x{2ff}\x{2010}-\x{20cf}]", each(partial(unicodedata.normalize, "NFC")))

_ODD_SPACES = r"\t\x{a0}\x{1680}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}"
SPACES = Rule(
    "spaces",
    rf"[{_ODD_SPACES}]|  |^ | $",
    lambda texts: pc.ascii_trim(
        pc.replace_substring_regex(texts, rf"[ {_ODD_SPACES}]{{2,}}|[{_ODD_SPACES}]", " "), " "
    ),
)
QUOTES = replacing(
    "quotation marks",
    (r"[‚‘’‛‹›´`′ʼ]", "'"),
    (r"[„“”‟«»″〝〞＂]|''", '"'),
    (r"(^| ),,([^ ,])", r'\1"\2'),
)

_LETTER = "A-Za-zÀ-ž"
DASHES = replacing(
    "dashes",
    (r"[‐‑‒−﹣－⁃]", "-"),
    (rf"([{_LETTER}.!?\"]) ?[—―⸺⸻─]+ ?([{_LETTER}\"])", r"\1 – \2"),  # the long dash is set without spaces
    (r"[—―⸺⸻─]", "–"),
    (r"([a-zäöüß])(?:– | –)([A-ZÄÖÜ])", r"\1 – \2"),
    (r"([^ ])–", r"\1-"),
    (r"–([^ ])", r"-\1"),
    (r" (?:[-–]+(?: [-–]+)+|--+) ", " – "),
    (r"^(?:[-–]+ )+|(?: [-–]+)+$", ""),
)
SPACED_HYPHEN = replacing("dashes", (" - ", " – "))  # apart from the rare cases above, for speed

_SENTENCES = re.compile(r".*[a-zäöüß]{4}[.!?](?= )", re.DOTALL)


def shortening(limit: int) -> Rule:
    """Cut a text that is longer than `limit` at the end of a sentence, else at that of a word."""

    def cut(text: str) -> str:
        whole = _SENTENCES.match(text)
        return whole[0] if whole and whole.end() > limit // 2 else text.rpartition(" ")[0] or text[:limit]

    def mend(texts: pa.Array) -> pa.Array:
        at = np.flatnonzero(pc.binary_length(texts).to_numpy() > limit)
        starts = pc.utf8_slice_codeunits(texts.take(at), 0, limit + 1)
        return put(texts, at, each(lambda text: cut(text) if len(text) > limit else text)(starts))

    return Rule("long teaser cut", "", mend)


def plain(texts: pa.Array) -> pa.Array:
    """HTML as the text that it shows."""
    for rule in (ENTITIES, LINE_BREAKS, TAGS, SPACES):
        texts = rule.mend(texts)
    return texts
