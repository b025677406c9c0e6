import pandas as pd
import pytest

from shitlib import collect
from shitlib.collect import scraping
from shitlib.errors import ShitlibError
from shitlib.sample.archive import POLICIES, Reply, Server


def serving(body, headers=()):
    return Server(lambda q: Reply(body, headers=dict(headers)) if q.path == "/feed" else Reply(status=404))


@pytest.mark.parametrize("kind", ["rss", "rdf", "atom"])
def test_each_changed_reply_adds_sightings(site, releases, clock, tmp_path, kind):
    first = collect.scrape(site.feed(kind), tmp_path)
    assert first["headline"].tolist() == releases["headline"][35:60][::-1].tolist()
    assert first["published"].notna().all() and first["may_train"].all()
    pd.testing.assert_frame_equal(collect.scrape(site.feed(kind), tmp_path), first)
    assert "if-none-match" in site.requests[-1].headers
    site.publish(releases[60:63])
    clock.sleep(600)
    table = collect.scrape(site.feed(kind), tmp_path)
    assert (len(table), table["url"].nunique(), table["fetched_at"].nunique()) == (50, 28, 2)
    assert table["id"].is_unique and table["id"][:25].equals(first["id"])


def test_a_bare_address_and_last_modified(tmp_path):
    stamp = "Tue, 19 Mar 2024 08:00:00 GMT"
    body = b"<rss><channel><item><title>Esel</title><link>/a</link></item></channel></rss>"
    with serving(body, {"Last-Modified": stamp}) as server:
        collect.scrape(f"{server.url}/feed", tmp_path)
        table = collect.scrape(f"{server.url}/feed", tmp_path)
    assert server.requests[-1].headers["if-modified-since"] == stamp
    assert table["url"].tolist() == [f"{server.url}/a"] * 2


def test_old_replies_are_parsed_once(site, releases, tmp_path, monkeypatch):
    for n in range(60, 65):
        site.publish(releases[n : n + 1])
        table = collect.scrape(site.feed(), tmp_path)
    monkeypatch.setattr(scraping, "BATCH", 2)
    for _ in range(2):
        pd.testing.assert_frame_equal(collect.stored(site.feed(), tmp_path), table)
    assert len(list(tmp_path.glob("*/parsed/*"))) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            b'<!DOCTYPE r [<!ENTITY a "aa">]><rss><channel><item><title>&a;</title></item></channel></rss>',
            "entit",
        ),
        (b"<html><body>Hallo</body></html>", "not a feed"),
        (b"<rss><channel><item><title>Esel</title></item>", "cut off"),
    ],
)
def test_what_is_no_feed(tmp_path, body, message):
    with serving(body) as server, pytest.raises(ShitlibError, match=message):
        collect.scrape(f"{server.url}/feed", tmp_path)


def test_the_site_that_a_feed_links_to_is_asked_too(site, tmp_path):
    site.policy = POLICIES["AI crawlers by name"]
    body = f"<rss><channel><item><title>Esel</title><link>{site.url}/a</link></item></channel></rss>"
    with serving(body.encode()) as server:
        with pytest.raises(collect.Refused, match="GPTBot"):
            collect.scrape(f"{server.url}/feed", tmp_path)
        assert not collect.scrape(f"{server.url}/feed", tmp_path, research=True)["may_train"].any()


def test_a_broken_feed_keeps_its_rows_and_stops_nothing(site, source, spoil, tmp_path):
    sources = [site.feed("rss"), site.feed("atom", credit="Eselpost {year}"), source()]
    collect.scrape(sources[0], tmp_path)
    spoil(lambda request, reply: Reply(status=500) if "/rss/" in request.path else None)
    with pytest.warns(UserWarning, match="status 500"):
        table, account = collect.scrape_all(sources, tmp_path)
    assert account["rows"].tolist() == [25, 25, 60] and table["may_train"].all()
    assert (account["problem"] != "").tolist() == [True, False, False]
    assert "Credit: Eselpost 2024." in account["credit"].iloc[1]
    spoil(lambda request, reply: Reply(status=500))
    with pytest.raises(ShitlibError, match="status 500"), pytest.warns(UserWarning):
        collect.scrape_all(sources, tmp_path)


def test_real_feeds(real_data, tmp_path):
    for name, items in (("tagesschau-rss2", 40), ("golem-latin1", 40), ("heise-rdf", 60)):
        with serving((real_data / f"web/feeds/{name}.xml").read_bytes()) as server:
            table = collect.scrape(f"{server.url}/feed", tmp_path / name)
        assert len(table) == items and table["headline"].str.contains("[äöü]").any()
