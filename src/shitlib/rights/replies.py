"""The signals that travel with a single reply: in its headers, its HTML or its feed."""

import re
from collections.abc import Iterator, Mapping

from requests.utils import parse_header_links

from shitlib import web
from shitlib.rights import notices, preferences, rsl
from shitlib.rights.verdict import Evidence

_HINTS = (b"noai", b"tdm-reservation", b"rsl", b"content-signal", b"content-usage", b"44b", b"44 b", b"\0")
_TAKE_A_VALUE = ("max-", "unavailable_after")
_FEED = re.compile(r"<(rss|feed|rdf:RDF)[\s>]")
_ASIDES = re.compile(r"(?s)<!--(.*?)(?:-->|\Z)|<(?:copyright|(?:dc:)?rights)>(?:<!\[CDATA\[)?([^<]*)")


def _says_noai(value: str) -> bool:
    """Repeated headers arrive joined by commas, so an `agent:` prefix is trusted for one directive only."""
    for directive in value.lower().split(","):
        agent, _, words = directive.rpartition(":")
        ours = agent.strip() in ("", "*", web.AGENT) or agent.strip().startswith(_TAKE_A_VALUE)
        if ours and "noai" in re.findall(r"\w+", words):
            return True
    return False


def _field(name: str, value: str, where: str) -> Iterator[Evidence]:
    """Headers and <meta> elements share their names."""
    if name == "tdm-reservation" and re.search(r"(?i)\b(1|true)\b", value):
        yield Evidence("TDMRep", where, f'"{name}: {value}"')
    elif name in ("x-robots-tag", "robots", web.AGENT) and _says_noai(value):
        yield Evidence("noai", where, f'"{name}: {value}"')
    elif name in ("content-signal", "content-usage"):
        yield from preferences.narrowest(name.title(), where, [("/", value)])


def _names_licence(link: Mapping[str, str | None], target: str) -> bool:
    kind = (link.get("type") or "").lower()
    is_rsl = "rsl" in kind or (not kind and target.lower().endswith("rsl.xml"))
    return is_rsl and "license" in (link.get("rel") or "").lower().split()


def read(reply: web.Response) -> tuple[list[Evidence], list[str]]:
    """The evidence in `reply`, and the addresses of the licences that it names."""
    evidence = [found for name, value in reply.headers.items() for found in _field(name, value, "header")]
    links = [
        {k.lower(): v for k, v in link.items()} for link in parse_header_links(reply.headers.get("link", ""))
    ]
    licences = [link["url"] for link in links if _names_licence(link, link["url"])]
    lower = reply.body.lower()
    if any(hint in lower for hint in _HINTS):
        is_feed = not reply.is_html and _FEED.search(reply.text[:8192])
        where = "feed" if is_feed else "page"
        for node in reply.tree().css("meta, [rel][href], script[type*='rsl+xml' i]"):
            attributes = node.attributes
            if node.tag == "script":
                scopes = rsl.parse(node.text(), "inline in the page")
                evidence += rsl.reservations(scopes, reply.url)
            elif node.tag == "meta":
                name = attributes.get("name") or attributes.get("http-equiv") or attributes.get("property")
                evidence += _field((name or "").strip().lower(), attributes.get("content") or "", "meta")
            elif _names_licence(attributes, target := attributes.get("href") or ""):
                licences.append(target)
        if is_feed and (b"rslstandard.org" in lower or b"<rsl:" in lower):
            # Each item has a scope of its own, and the feed as a whole is as strict as its strictest item.
            evidence += [f for scope in rsl.parse(reply.text, where, embedded=True) for f in scope.evidence]
        for comment, rights in _ASIDES.findall(reply.text):
            if re.search(r"(?i)urhg|urheber|mining|§", aside := comment or rights) and notices.LAW.search(
                aside
            ):
                evidence += notices.in_text(aside, where)
    return evidence, list(dict.fromkeys(web.resolve(reply.url, target) for target in licences))
