"""Where sentences end, and which of them are fit to learn from."""

import re

# A stop after one of these, after a single letter or after a short number ends no sentence.
_ABBREVIATED = """
    abb abk abs abt allg anm art aufl bd bde bes bez bsp bspw bzgl bzw ca chr dipl dr dt ebd ehem eigtl
    einschl engl etc ev evt evtl exkl ff fr franz frz geb gegr gem gest ggf ggfs griech hl hr hrsg ing
    inkl insb insbes ital jh jhd jr kath lat lt max min mind mio mr mrd mrs ms mt nr od prof resp röm rd
    sog st std str tel ugs urspr usw vgl vs zb zit zt zw zzgl jan feb apr aug sep sept okt nov dez approx
    cf co corp gen inc ltd no vol"""
ABBREVIATIONS = frozenset(_ABBREVIATED.split())
_END = re.compile(r"""[.!?…][.!?…"'“”‘’«»)\]]{0,8}+ (?=["'„“‚‘«»(\[]?[^\W\d_a-zäöüß]|\d|\ue002)""")
_LAST_WORD = re.compile(r"\w*$")
_ROMAN = re.compile(r"[IVX]+")
_CLOSED = re.compile(r"""[.!?…]["'“”‘’«»)]*$""")
_OPENED = re.compile(r"""["'„“‚‘«»(]?[^\W_a-zäöüß]""")
_DEBRIS = re.compile(r"[<>{}\[\]|=*#\\_^~@\0-\x1f\ue002\ufffd]|://|www\.|''|&\w+;|\( ?[,;)]| [,.;]")
SHORTEST, LONGEST = 4, 60  # words
_FULL_LINE = 55


def split(paragraph: str) -> list[str]:
    """The sentences of one paragraph, with single spaces between their words."""
    paragraph = " ".join(paragraph.split())
    found, start = [], 0
    for end in _END.finditer(paragraph):
        if end[0] == ". " and _abbreviated(paragraph[max(start, end.start() - 12) : end.start()]):
            continue
        found.append(paragraph[start : end.end() - 1])
        start = end.end()
    return [*found, paragraph[start:]] if paragraph else []


def _abbreviated(before: str) -> bool:
    word = found[0] if (found := _LAST_WORD.search(before)) else ""
    if word.isdecimal():
        return len(word) < 3
    return len(word) == 1 or word.lower() in ABBREVIATIONS or bool(_ROMAN.fullmatch(word))


def is_closed(sentence: str) -> bool:
    return bool(_CLOSED.search(sentence[-6:]))


def is_clean(sentence: str) -> bool:
    """Whether it begins and ends like a sentence, is of ordinary length and has no markup in it."""
    return (
        SHORTEST <= sentence.count(" ") + 1 <= LONGEST
        and is_closed(sentence)
        and bool(_OPENED.match(sentence))
        and not _DEBRIS.search(sentence)
        and sentence.count("(") == sentence.count(")")
    )


def clean(document: str) -> list[str]:
    """The clean sentences of a text. A full line that stops in mid-sentence goes on in the next."""
    paragraphs: list[list[str]] = []
    last = ""
    for line in map(str.strip, document.splitlines()):
        # A heading ends in a noun and is followed by a capital.
        full = _FULL_LINE <= len(last) <= 2 * _FULL_LINE and not is_closed(last)
        if full and line and (line[0].islower() or last[-1] == "," or last.split()[-1].islower()):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
        last = line
    return [sentence for lines in paragraphs for sentence in split(" ".join(lines)) if is_clean(sentence)]


def count(passage: str) -> int:
    """How many sentences there are, whether or not they begin with a capital, which a corrector may add."""
    return len(split(passage.upper()))
