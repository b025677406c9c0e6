"""Parse an archive of 115,000 stored releases again offline, beside parsel (Scrapy) and Beautiful Soup.

Real police headlines are set in polizei.nrw's markup, 20 to a page, inside 30 KB of navigation.
Every contender starts from the same compressed files and reads the same six fields.
"""

import argparse
import gzip
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin

import pandas as pd
from bs4 import BeautifulSoup
from measure import peak_megabytes, real_data, seconds
from parsel import Selector

from shitlib import collect, web
from shitlib.collect.shelf import Shelf
from shitlib.collect.source import split_selector
from shitlib.sample.archive import markup

PAGE_SIZE = 20
SOURCE = collect.load("polizei-nrw")
SELECTORS = SOURCE.selectors.model_dump() if SOURCE.selectors else {}
FIELDS = {
    n: split_selector(SELECTORS[n]) for n in ("headline", "url", "published", "teaser", "category", "place")
}
MENU = "".join(
    f'<li class="menu-item menu-item--level-2"><a href="/themen/{n}" title="Thema {n}">Thema {n}</a></li>'
    for n in range(300)
)


def fill(shelf: Shelf, items: int) -> None:
    police = pd.read_parquet(real_data() / "headlines/police.parquet").dropna(subset=["headline"])
    releases = police.sample(items, replace=True, random_state=0, ignore_index=True).assign(
        id=range(items),
        url=[f"https://polizei.example/presse/meldung-{n}" for n in range(items)],
        published=pd.date_range("2015-10-01", periods=items, freq="47min", tz="Europe/Berlin"),
        category="Verkehr",
        place="Polizei Musterstadt | PLZ: 00000",
    )
    with shelf.opened():
        for start in range(0, items, PAGE_SIZE):
            page = markup.page(releases[start : start + PAGE_SIZE].to_dict("records"))
            body = page.replace("<body>", f"<body><nav><ul>{MENU}</ul></nav>").encode()
            with shelf.receiving(web.Response(SOURCE.home, 200, {}, body), may_train=True):
                pass


def text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).partition(b"\n")[2].decode()


def as_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    links = [urljoin(SOURCE.home, link) for link in table["url"]]
    return table.assign(url=links, published=pd.to_datetime(table["published"], utc=True)).drop_duplicates(
        "url"
    )


def with_parsel(paths: list[Path]) -> pd.DataFrame:
    queries = {
        n: f"{css}::attr({attribute})" if attribute else f"{css} ::text"
        for n, (css, attribute) in FIELDS.items()
    }
    rows = (row for path in paths for row in Selector(text_of(path)).css(SELECTORS["row"]))
    return as_table([{name: row.css(query).get() for name, query in queries.items()} for row in rows])


def with_soup(paths: list[Path]) -> pd.DataFrame:
    rows = []
    for path in paths:
        for row in BeautifulSoup(text_of(path), "lxml").select(SELECTORS["row"]):
            found = ((name, row.select_one(css), attribute) for name, (css, attribute) in FIELDS.items())
            rows.append({n: node and str(node[key] if key else node.get_text()) for n, node, key in found})
    return as_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=115_000)
    parser.add_argument("--share", type=int, default=10, help="the peers read one page in this many")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        shelf = Shelf(Path(folder) / SOURCE.label)
        fill(shelf, arguments.items)
        tables: list[pd.DataFrame] = []
        ours = seconds(lambda: tables.append(collect.stored(SOURCE, folder)))
        assert len(tables[0]) == arguments.items
        size = sum(path.stat().st_size for path in shelf.paths()) / 2**20
        print(f"{arguments.items:,} items, {size:.0f} MB stored, peak memory {peak_megabytes():.0f} MB")
        print(f"{'shitlib':<15}{arguments.items / ours:>8,.0f} items/s  {ours:.1f} s")
        for name, peer, share in (("parsel", with_parsel, 1), ("Beautiful Soup", with_soup, 10)):
            paths = shelf.paths()[:: arguments.share * share]
            took = seconds(lambda peer=peer, paths=paths: tables.append(peer(paths)))  # type: ignore[misc]
            assert tables[-1]["url"].isin(tables[0]["url"]).all()
            rate = len(tables[-1]) / took
            print(f"{name:<15}{rate:>8,.0f} items/s  speed-up {arguments.items / ours / rate:.1f}")


if __name__ == "__main__":
    main()
