"""The revisions in a MediaWiki XML export, one at a time. Schemas 0.3 to 0.11."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from shitlib.corrections import unpacking
from shitlib.errors import ShitlibError

LARGEST_REVISION = 64 * 2**20  # bytes of XML; MediaWiki itself stops at 2 MB of text
_ROOT = re.compile(rb"(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<mediawiki[\s>]", re.DOTALL)
_EVENTS = ("{*}siteinfo", "{*}revision", "{*}page", "{*}upload", "{*}logitem")
# These names work in every wiki, or every German one, whether or not its export lists them.
_NAMESPACES = re.compile(
    r"(?:talk|diskussion|(?:user|project|file|image|mediawiki|template|help|category|wikipedia|portal|"
    r"benutzer(?:in)?|datei|bild|vorlage|hilfe|kategorie)(?: talk| diskussion)?)",
    re.IGNORECASE,
)
_WIKIPEDIA = re.compile(r"https?://[\w-]+\.wikipedia\.org/")
UNKNOWN_LICENCE = "unknown"


class Site(NamedTuple):
    name: str
    language: str
    licence: str
    namespaces: frozenset[str]


class Page(NamedTuple):
    site: Site
    title: str
    is_article: bool


class Revision(NamedTuple):
    """`text` is None where it was deleted or left out, or is no wikitext."""

    page: Page
    id: int
    timestamp: str
    comment: str
    text: str | None


def is_dump(path: Path) -> bool:
    return bool(_ROOT.match(unpacking.opening(path)))


def revisions(path: Path, advance: Callable[[int], object] | None = None) -> Iterator[Revision]:
    """In the file's order. A dump that breaks off raises an error after its last whole revision."""
    if not is_dump(path):
        raise ShitlibError("It is not a MediaWiki XML export." if unpacking.start(path) else "It is empty.")
    site = page = holder = None
    for element in _elements(path, advance):
        parent = element.getparent()
        if site is None:
            site = _site(element.getroottree().getroot(), path.name)
        if element.tag.endswith("revision"):
            if page is None or parent is not holder:
                page, holder = _page(parent, site), parent
            yield _revision(element, page)
        # What has been read goes at once; the element itself may still be needed by the parser.
        element.clear(keep_tail=True)
        previous = element.getprevious()
        if previous is not None and (not len(previous) and previous.text is None):
            parent.remove(previous)


def _elements(path: Path, advance: Callable[[int], object] | None) -> Iterator[etree._Element]:
    parser = etree.XMLPullParser(
        tag=_EVENTS, huge_tree=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    waiting, fresh = 0, True
    for block in unpacking.blocks(path, advance):
        try:
            parser.feed(block.lstrip() if fresh else block)
        except etree.XMLSyntaxError as error:
            yield from (element for _, element in parser.read_events())
            raise ShitlibError(f"Its XML is damaged in line {error.lineno}.") from error
        waiting, fresh = waiting + len(block), False
        for _, element in parser.read_events():
            waiting = 0
            yield element
        if waiting > LARGEST_REVISION:
            raise ShitlibError(f"It has a revision of more than {LARGEST_REVISION >> 20} MB.")
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ShitlibError("It is cut off; download it again.") from error
    finally:
        yield from (element for _, element in parser.read_events())


def _site(root: etree._Element, file_name: str) -> Site:
    name = root.findtext("{*}siteinfo/{*}dbname") or root.findtext("{*}siteinfo/{*}sitename") or file_name
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "").lower().partition("-")[0]
    is_wikipedia = _WIKIPEDIA.match(root.findtext("{*}siteinfo/{*}base") or "")
    listed = root.iterfind("{*}siteinfo/{*}namespaces/{*}namespace")
    namespaces = frozenset(entry.text.casefold() for entry in listed if entry.text)
    return Site(name, language, "CC BY-SA 4.0" if is_wikipedia else UNKNOWN_LICENCE, namespaces)


def _page(element: etree._Element, site: Site) -> Page:
    title = element.findtext("{*}title") or ""
    if (number := element.findtext("{*}ns")) is not None:
        return Page(site, title, number.strip() == "0")
    # Before schema 0.6, only the title tells the namespace.
    prefix, colon, _ = title.replace("_", " ").partition(":")
    return Page(
        site, title, not (colon and (prefix.casefold() in site.namespaces or _NAMESPACES.fullmatch(prefix)))
    )


def _revision(element: etree._Element, page: Page) -> Revision:
    if not page.is_article:
        return Revision(page, 0, "", "", None)
    skip = len(element.tag) - len("revision")
    children = {child.tag[skip:]: child for child in element}

    def field(name: str) -> str:
        return (children[name].text or "") if name in children else ""

    content, number = children.get("text"), field("id").strip()
    text = None
    if content is not None and field("model") in ("", "wikitext") and content.get("deleted") is None:
        # A blanked page has no bytes. A stub has some, or an id under which they are stored elsewhere.
        text = content.text or ("" if content.get("bytes", content.get("id", "0")) == "0" else None)
    known = number.isdecimal() and len(number) < 19
    return Revision(page, int(number) if known else 0, field("timestamp"), field("comment"), text)
