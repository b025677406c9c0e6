"""RSS, RDF and Atom feeds as a table. Nothing is fetched, and no declared entity is expanded."""

import re
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
import pyarrow as pa
from lxml import etree

from shitlib.corpus import repair
from shitlib.corpus.table import TEXT_FIELDS, complete, parse_dates
from shitlib.decoding import decode
from shitlib.errors import ShitlibError

# Extensions such as Media RSS have a `title` and a `description` of their own, which describe a picture.
_NAMESPACES = {
    "": "",
    "http://backend.userland.com/rss2": "",
    "http://my.netscape.com/rdf/simple/0.9/": "",
    "http://purl.org/rss/1.0/": "",
    "http://purl.org/atom/ns#": "",
    "http://www.w3.org/2005/Atom": "",
    "http://purl.org/dc/elements/1.1/": "dc:",
    "http://purl.org/rss/1.0/modules/content/": "content:",
}
_FIELDS = {
    "headline": ("title", "dc:title"),
    "teaser": ("description", "summary", "dc:description", "content:encoded", "content"),
    "published": ("pubdate", "published", "dc:date", "issued", "updated", "modified"),
    "category": ("category", "dc:subject"),
    "url": ("link", "permalink"),
    "guid": ("guid", "id", "about"),
}
_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_STRAY_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos);)", re.DOTALL)


def parse(content: bytes, source: str | None = None) -> pd.DataFrame:
    """One row per item, plus its `guid`. `source` defaults to the feed's host; `may_train` is false."""
    root = _document(content)
    kind = root.tag.rpartition("}")[2]
    if kind.lower() not in ("rss", "rdf", "feed"):
        raise ShitlibError(f"This is no RSS or Atom feed: its outermost element is <{kind[:40]}>.")
    channel = next(root.iterchildren("{*}channel"), root)
    about = _fields(channel)
    items = [_fields(item) for item in root.iter("{*}item", "{*}entry")]
    table = pd.DataFrame(items, columns=list(_FIELDS), dtype="str")
    for field in TEXT_FIELDS:  # by the formats' own rules a summary is HTML, and by habit a title too
        table[field] = pd.Series(repair.plain(pa.array(table[field].fillna(""))), dtype="str")
        table[field] = table[field].mask(table[field] == "")
    source = source or _host(about["url"]) or about["headline"]
    return complete(table.assign(source=source, published=parse_dates(table["published"]), may_train=False))


def _document(content: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        # Feeds are often pasted together from HTML, with its entities, bare ampersands and controls.
        text = re.sub(r"\A\s*(?:<\?xml[^>]*>)?|[\x00-\x08\x0b\x0c\x0e-\x1f]", "", decode(content))
        try:
            root = etree.fromstring(_STRAY_AMPERSAND.sub(lambda found: found[1] or "&amp;", text), parser)
        except etree.XMLSyntaxError as error:
            raise ShitlibError(f"The feed is cut off or is not valid XML (line {error.lineno}).") from error
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise ShitlibError("The feed declares XML entities of its own, which are never expanded.")
    return root


def _fields(item: Any) -> dict[str, str | None]:
    found = {"about": item.get(_ABOUT)}
    for child in item.iterchildren("{*}*"):
        namespace, _, name = child.tag.lstrip("{").rpartition("}")
        if namespace not in _NAMESPACES or name in ("item", "entry"):
            continue
        if name == "link" and child.get("rel", "alternate") != "alternate":
            continue
        text = child.get("href") or child.get("label") or child.get("term") or "".join(child.itertext())
        if text := text.strip():
            found.setdefault(_NAMESPACES[namespace] + name.lower(), text)
            if name == "guid" and child.get("isPermaLink") != "false" and _host(text):
                found["permalink"] = text
    return {field: next(filter(None, map(found.get, names)), None) for field, names in _FIELDS.items()}


def _host(url: str | None) -> str:
    try:
        return (urlsplit(url or "").hostname or "").removeprefix("www.")
    except ValueError:
        return ""
