"""The prose in a line of wikitext. What cannot be shown as text leaves a `HOLE`."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

HOLE = "\ue002"
LONGEST_LINE = 20_000  # characters; longer ones are data
_VERBATIM = "pre|source|syntaxhighlight|math|nowiki|code|gallery|timeline|score|ref|script|style|html"
_OPENING = re.compile(rf"<!--|<({_VERBATIM})\b[^<>]{{0,300}}(?<!/)>", re.IGNORECASE)
_CLOSING = {name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in _VERBATIM.split("|")}
_CLOSING[""] = re.compile("-->")
_INVISIBLE = ("", "ref", "gallery")
_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}")
_LINK = re.compile(r"\[\[([^\[\]|]*+)(?:\|([^\[\]]*+))?\]\]")
# Files, categories and other languages show no label; the languages' prefixes are short and in lower case.
_NO_LABEL = re.compile(
    r"\s*(?:(?i:file|image|datei|bild|category|kategorie):|[a-z-]{2,3}:[^|]*$|.*\.(?i:jpe?g|png|gif|svg)\s*$)"
)
_EXTERNAL = re.compile(r"\[(?:https?:|ftp:|mailto:|irc:|//)[^\s\[\]]*+ *+([^\[\]]*+)\]")
_ADDRESS = re.compile(r"(?:https?|ftp)://\S*[^\s.,;:!?)]")
_BREAK = re.compile(r"</?(?:br|p|div|li|td|th|tr|ul|ol|table|center|blockquote|h\d)\b[^<>]*+>", re.IGNORECASE)
_STYLE = re.compile(
    r"''+|__[A-Z]+__|</?(?i:b|i|u|s|em|strong|small|big|span|font|sub|sup|tt|del|ins|strike)\b[^<>]*+>"
)
_LOOSE_HOLES = re.compile(
    rf"(?:^|(?<=[.!?,]))(?: ?{HOLE})++(?= ?$| [^\W\d_a-zäöüß]|(?<=\S{HOLE}) )|^{HOLE}++(?=[A-ZÄÖÜ])"
)
_CELL = re.compile(r"\|\||!!")
_PARAMETER = re.compile(r"[^=]{1,40}=")
_MARKED = re.compile(r"[<\[{&]|''|__|://")
_NESTING = 8


class Prose(NamedTuple):
    """`labels` are the texts of its links. A `fragment` is a list item, a cell or a template's parameter."""

    paragraphs: list[str]
    labels: list[str]
    fragment: bool


def hidden(text: str) -> Iterator[tuple[int, int, str]]:
    """Start, end and tag of each stretch that is not prose: code, formulas, footnotes and comments."""
    position, unclosed = 0, set()
    while opening := _OPENING.search(text, position):
        name = (opening[1] or "").lower()
        closing = None if name in unclosed else _CLOSING[name].search(text, opening.end())
        position = (closing or opening).end()
        if closing:
            yield opening.start(), position, name
        else:
            unclosed.add(name)


def visible(text: str) -> str:
    """`text` without its `hidden` stretches, which may span lines."""
    if "<" not in text:
        return text
    pieces, done = [], 0
    for start, end, name in hidden(text):
        pieces += [text[done:start], "" if name in _INVISIBLE else HOLE]
        done = end
    return "".join([*pieces, text[done:]])


def prose(line: str) -> Prose:
    """For a line of `visible` text. Headings, preformatted lines and redirects have none."""
    if line.startswith((" ", "=", "{|", "|-", "|}")) and not line.lstrip().startswith("| "):
        return Prose([], [], False)
    if len(line) > LONGEST_LINE or line[:14].upper().startswith(("#REDIRECT", "#WEITERLEITUNG")):
        return Prose([], [], False)
    labels: list[str] = []
    if _MARKED.search(line):
        line = _unmarked(line, labels)
    if line.lstrip().startswith(("|", "!")):
        cells = [cell.rpartition("|")[2].removesuffix("}}") for cell in _CELL.split(line.lstrip()[1:])]
        pieces = [cell[found.end() :] if (found := _PARAMETER.match(cell)) else cell for cell in cells]
        line, fragment = "\n".join(pieces), True
    else:
        line, fragment = line.lstrip("*#:; "), line.startswith(("*", "#", ";"))
    if "&" in line:
        line = html.unescape(line).replace("\xad", "")
    paragraphs = [part.strip() for part in line.split("\n")]
    if HOLE in line:
        paragraphs = [_LOOSE_HOLES.sub("", part) for part in paragraphs]
    return Prose(
        paragraphs,
        [" ".join(label.replace("''", "").split()) for label in labels if label.strip("' ")],
        fragment,
    )


def _unmarked(line: str, labels: list[str]) -> str:
    def link(found: re.Match[str]) -> str:
        if _NO_LABEL.match(found[1][:300]):
            return ""
        labels.append(found[2] or found[1].lstrip(":"))
        return labels[-1] if found[2] or ":" not in found[1] else HOLE

    def external(found: re.Match[str]) -> str:
        labels.append(found[1])
        return found[1] or HOLE

    # Innermost first: a caption holds links, and a template holds templates.
    for _ in range(_NESTING):
        length = len(line)
        if "{{" in line:
            line = _TEMPLATE.sub(HOLE, line)
        if "[" in line:
            line = _LINK.sub(link, _EXTERNAL.sub(external, line))
        if len(line) == length or not ("{{" in line or "[[" in line):
            break
    if "://" in line:
        line = _ADDRESS.sub(HOLE, line)
    if "<" in line:
        line = _BREAK.sub("\n", re.sub(r"<ref\b[^<>]*+>", "", line))
    return _STYLE.sub("", line)


def paragraphs(text: str) -> list[str]:
    """All prose of a page."""
    return [
        paragraph for line in visible(text).split("\n") for paragraph in prose(line).paragraphs if paragraph
    ]
