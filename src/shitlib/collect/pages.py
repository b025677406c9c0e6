"""One page of an archive: its rows, and whether they can be believed."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

import pandas as pd
from selectolax.lexbor import LexborNode

from shitlib import web
from shitlib.collect.source import Selectors, split_selector
from shitlib.corpus.table import parse_dates
from shitlib.errors import ShitlibError

FIELDS = ("headline", "url", "published", "teaser", "category", "place", "id")
EMPTY_NOTE = 200  # characters; a listing that says more than this is not empty

_BREAK = "\ue000"
_BREAKING = "br, p, div, li, h1, h2, h3, h4, script, style"
_BLANKS = re.compile(r"[ \t\r\n\f]+")
_BLOCKED = re.compile(
    r"(?i)captcha|access denied|zugriff verweigert|just a moment|are you (a )?(human|robot)|request (was )?"
    r"(blocked|rejected)|(been|wurden?) (blocked|gesperrt|blockiert)|too many requests|zu viele anfragen"
)

Columns = dict[str, list[str | None]]  # None where the selector found nothing


class LayoutError(ShitlibError):
    """The site answered, but not with the list that the source describes."""


class Blocked(LayoutError):
    """The site has shown us a page for unwelcome visitors."""


def is_cut(reply: web.Response) -> bool:
    """Without a Content-Length, only the missing closing tag shows that a connection broke."""
    root = re.search(r"(?i)<(html|rss|feed|rdf:rdf)[\s>]", reply.text[:8192])
    if root:
        return f"</{root[1].lower()}" not in reply.text.lower()
    return not reply.text.strip() or reply.text.rfind("<") > reply.text.rfind(">")


def _text(node: LexborNode, keep_spaces: bool) -> str:
    """The text as a browser shows it: <br> and paragraphs break lines, the source's own breaks do not."""
    child = node.first_child
    if child is not None and child.next is None and child.is_text_node:
        text = node.text()
        if keep_spaces:
            return text
        plain = "  " not in text and "\n" not in text and "\t" not in text
        return (text if plain else _BLANKS.sub(" ", text)).strip(" ")
    if inner := [found for found in node.css(_BREAKING) if found.mem_id != node.mem_id]:
        for found in inner:
            if found.tag in ("script", "style"):
                found.decompose(recursive=False)
            else:
                found.insert_before(_BREAK)
                found.insert_after(_BREAK)
    if keep_spaces:
        return re.sub(f"{_BREAK}+", "\n", node.text())
    lines = _BLANKS.sub(" ", node.text()).split(_BREAK)
    return "\n".join(filter(None, (line.strip(" ") for line in lines)))


def dates(values: list[str | None], selectors: Selectors) -> pd.Series:
    if not selectors.date_format:
        return parse_dates(value and value.replace("•", " ").replace("·", " ") for value in values)

    def read(value: str | None) -> datetime | None:
        try:
            return datetime.strptime(value or "", str(selectors.date_format))
        except ValueError:
            return None

    return parse_dates(map(read, values))


class Page:
    def __init__(self, reply: web.Response, selectors: Selectors, base: str | None = None) -> None:
        self.reply, self.url, self.selectors, self._base = reply, reply.url, selectors, base
        self._tree = reply.tree()
        for node in self._tree.css(selectors.ignore)[::-1] if selectors.ignore else []:
            node.decompose()
        self._listings = self._tree.css(selectors.listing) if selectors.listing else []
        areas = self._listings if selectors.listing else [self._tree]
        rows = list({row.mem_id: row for area in areas for row in area.css(selectors.row)}.values())
        columns = {
            name: self._column(rows, selector) for name in FIELDS if (selector := getattr(selectors, name))
        }
        # An advertisement in the list matches the row selector and nothing else.
        filled = [any(cell is not None for cell in cells) for cells in zip(*columns.values(), strict=True)]
        if any(filled) and not all(filled):
            columns = {n: [c for c, keep in zip(v, filled, strict=True) if keep] for n, v in columns.items()}
        if "url" in columns:
            columns["url"] = [link and self._absolute(link) for link in columns["url"]]
        self.columns: Columns = columns

    def __len__(self) -> int:
        return len(self.columns["headline"])

    def _column(self, rows: list[LexborNode], selector: str) -> list[str | None]:
        element, attribute = split_selector(selector)
        nodes = [row.css_first(element) for row in rows] if element else rows
        if attribute:
            return [None if node is None else node.attributes.get(attribute) for node in nodes]
        return [None if node is None else _text(node, self.selectors.keep_spaces) for node in nodes]

    @cached_property
    def _links_from(self) -> str:
        declared = self._tree.head and self._tree.head.css_first("base[href]")
        return web.resolve(self.url, declared.attributes["href"] or "") if declared else self.url

    def _absolute(self, link: str) -> str:
        base = self._base or self._links_from
        if link[0] == "/" and link[1:2] != "/" and "/." not in link:  # the usual case, ten times as fast
            return web.origin(base) + link.strip()
        return web.resolve(base, link)

    @cached_property
    def published(self) -> pd.Series:
        """The dates that could be read."""
        return dates(self.columns.get("published", []), self.selectors).dropna()

    @cached_property
    def keys(self) -> list[str]:
        """What tells rows apart while paging, whatever host or port the site is on."""
        blank = [None] * len(self)
        cells = (self.columns.get(name, blank) for name in ("url", "published", "headline"))
        return [f"{web.path(url or '')} {day} {title}" for url, day, title in zip(*cells, strict=True)]

    def check(self) -> None:
        """Raise unless this is a listing with sound rows, or one that is really empty."""
        for name in ("headline", "url", "published", "id"):
            if (missing := self.columns.get(name, []).count(None)) > len(self) / 2:
                raise LayoutError(
                    f"The layout of {self.url} has changed: the {name} selector "
                    f"{getattr(self.selectors, name)!r} finds nothing in {missing} of {len(self)} rows."
                )
        if not len(self):
            self._check_empty()

    def check_dates(self) -> None:
        written = [value for value in self.columns.get("published", []) if value]
        if len(self.published) < len(written) / 2:
            raise LayoutError(
                f"The dates on {self.url}, such as {written[-1][:40]!r}, cannot be read; "
                "mend the published selector or set date_format."
            )

    def _check_empty(self) -> None:
        headline = split_selector(self.selectors.headline)[0] or "time"
        for listing in self._listings:
            leftover = listing.clone()
            for node in leftover.css("form, nav, header, script, style")[::-1]:
                node.decompose()
            if leftover.css(f"time, {headline}") or len("".join(leftover.text().split())) > EMPTY_NOTE:
                break
        else:
            if self._listings:
                return
        self._tree.strip_tags(["script", "style"])
        if not self._listings and (found := _BLOCKED.search(self._tree.text(separator=" "))):
            raise Blocked(f"{self.url} is a block page (it says {found[0]!r}); try again later.")
        name = "listing" if self.selectors.listing and not self._listings else "row"
        hint = "" if self.selectors.listing else "; if the list is just empty, set the listing selector"
        raise LayoutError(
            f"{self.url} has a changed layout or is a block page: "
            f"the {name} selector {getattr(self.selectors, name)!r} finds nothing{hint}."
        )

    def link(self, selector: str) -> str | None:
        element, attribute = split_selector(selector)
        node = self._tree.css_first(element or "html")
        target = (node and node.attributes.get(attribute or "href")) or ""
        return web.resolve(self._links_from, target) if target.strip()[:1] not in ("", "#") else None

    def links(self) -> Iterator[tuple[str, bool]]:
        """The links to other pages of this host, and whether each is marked `rel="next"`."""
        for node in self._tree.css("a[href], link[rel=next][href]"):
            href = (node.attributes.get("href") or "").partition("#")[0]
            target = web.resolve(self._links_from, href)
            if href and target != self.url and web.same_host(self.url, target):
                yield target, "next" in (node.attributes.get("rel") or "").split()
