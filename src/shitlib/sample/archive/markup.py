"""Releases as polizei.nrw lists them, and as RSS, RDF and Atom."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import pandas as pd

from shitlib import web

Release = Mapping[Any, Any]

_PAGE = """<!DOCTYPE html>
<html lang="de"><head><meta charset="utf-8"><title>Pressemitteilungen | Übungsarchiv</title>{head}</head>
<body><h1>Pressemitteilungen</h1><p>Alle Meldungen sind erfunden.</p>
<div class="view view-list-view-press-releases-solr view-id-list_view_press_releases_solr">
{content}
{pager}</div></body></html>"""
_EMPTY = '<div class="view-empty">Keine Ergebnisse.</div>'
_PAGER = (
    '<ul class="pager-show-more"><li class="pager__item">'
    '<a href="{}" title="Zur nächsten Seite" rel="next">Mehr</a></li></ul>'
)
_FEEDS = {
    "rss": (
        '<rss version="2.0"><channel><title>Übungsarchiv</title>{extra}{items}</channel></rss>',
        "<item><title>{headline}</title><link>{url}</link><description>{teaser}</description>"
        "<pubDate>{published}</pubDate></item>",
    ),
    "rdf": (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Übungsarchiv</title>{extra}</channel>'
        "{items}</rdf:RDF>",
        '<item rdf:about="{url}"><title>{headline}</title><link>{url}</link>'
        "<description>{teaser}</description><dc:date>{published}</dc:date></item>",
    ),
    "atom": (
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Übungsarchiv</title>{extra}{items}</feed>',
        '<entry><id>{url}</id><title>{headline}</title><link href="{url}"/><summary>{teaser}</summary>'
        "<published>{published}</published></entry>",
    ),
}


def _text(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return value.isoformat()
    # A parser would turn a bare carriage return into a line feed.
    return "" if pd.isna(value) else escape(str(value)).replace("\r", "&#13;")


def _div(name: str, value: Any) -> str:
    return "" if pd.isna(value) else f'<div class="{name}">{_text(value)}</div>'


def row(release: Release) -> str:
    published, link = release["published"], _text(web.path(release["url"]))
    return (
        f'<div class="views-row" data-id="{_text(release["id"])}"><div class="press-list">'
        f'<div class="row-wrapper"><div class="fields-wrapper">{_div("field-category", release["category"])}'
        f'<h2 class="field-title"><a href="{link}">{_text(release["headline"])}</a>'
        f'</h2><div class="date-time"><time datetime="{published.isoformat()}">'
        f"{published:%d.%m.%Y | %H:%M}</time> Uhr</div>{_div('field-teaser', release['teaser'])}"
        f"{_div('combined-location', release.get('place'))}</div></div></div></div>"
    )


def page(releases: Sequence[Release], next_page: str | None = None, head: str = "") -> str:
    rows = "\n".join(map(row, releases))
    content = f'<div class="view-content">\n{rows}\n</div>' if releases else _EMPTY
    return _PAGE.format(
        head=head, content=content, pager=_PAGER.format(escape(next_page)) if next_page else ""
    )


def feed(releases: Sequence[Release], kind: str, extra: str = "") -> str:
    document, item = _FEEDS[kind]
    cells = ({name: _text(value) for name, value in release.items()} for release in releases)
    xml = document.format(items="\n".join(map(item.format_map, cells)), extra=extra)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", xml)
