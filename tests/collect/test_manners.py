import gzip
import threading
from itertools import pairwise

import pandas as pd
import pytest

from shitlib import collect, web
from shitlib.errors import ShitlibError
from shitlib.rights import gate
from shitlib.sample import archive
from shitlib.sample.archive import Policy, Reply, Server


def gaps(site, clock):
    """A function that gives the seconds between the site's requests from now on."""
    times, answer = [], site.answer
    site.answer = lambda request: times.append(clock.now) or answer(request)
    return lambda: [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize(("robots", "gap"), [("", 1), ("User-agent: *\nCrawl-delay: 5", 5)])
def test_pace_and_name(site, source, clock, tmp_path, robots, gap):
    site.policy = Policy(robots)
    seen = gaps(site, clock)
    collect.scrape(source(delay=1), tmp_path, contact="eva@uni.example")
    assert set(seen()) == {gap}
    (agent,) = {request.headers["user-agent"] for request in site.requests}
    assert agent.startswith("shitlib/") and "eva@uni.example" in agent


def test_back_off_and_retry_after(clock):
    dated = {"Date": "", "Retry-After": "Wed, 20 Mar 2099 12:00:40 GMT"}
    replies = [
        Reply(status=500),
        Reply(status=0),
        Reply(status=502),
        Reply(status=429, headers={"Retry-After": "30"}),
    ]
    replies += [Reply(b"da"), Reply(status=503, headers=dated)]
    with Server(lambda request: replies.pop(0)) as server, web.Client(tries=6) as client:
        seen = gaps(server, clock)
        assert client.get(server.url).body == b"da"
        assert seen() == [1, 2, 4, 30]
        with pytest.raises(ShitlibError, match="asks us to wait"):
            client.get(server.url)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 0.05)
    over = threading.Event()
    with Server(lambda request: over.wait(5) and Reply()) as server, web.Client(tries=1) as client:
        with pytest.raises(ShitlibError, match="took too long"):
            client.get(server.url)
        over.set()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            Reply(gzip.compress(bytes(web.MAX_BYTES + 9), 1), headers={"Content-Encoding": "gzip"}),
            "larger than",
        ),
        (Reply(b"<html>" + b"<div>" * 50_000 + b"</html>"), "nests"),
        (Reply(status=302, headers={"Location": "http://elsewhere.example/"}), "another host"),
        (Reply(status=302, headers={"Location": "/intern/liste"}), "Disallow: /intern/"),
        (Reply(status=302, headers={"Location": archive.LISTING}), "redirects more than"),
    ],
    ids=range(5),
)
def test_limits(site, source, spoil, tmp_path, reply, message):
    spoil(lambda *_: reply)
    with pytest.raises(ShitlibError, match=message):
        collect.scrape(source(), tmp_path)
    assert not any("intern" in request.path for request in site.requests)


def test_a_real_site_needs_a_contact_and_its_full_delay(source, tmp_path):
    with pytest.raises(ShitlibError, match="Give a contact"):
        collect.scrape("https://news.example/feed", tmp_path)
    with pytest.raises(ShitlibError, match="on one line"):
        collect.scrape(source(), tmp_path, contact="a@b.example\r\nCookie: 1")
    with pytest.raises(ValueError, match="loopback only"):
        collect.Source(name="x", url="https://news.example/feed", delay=0)


def test_reserving_sites_are_refused_or_kept_from_training(tmp_path):
    with archive.reserving_sites() as sites:
        for site in sites[1:]:
            site = site.model_copy(
                update={
                    "windows": site.windows and site.windows.model_copy(update={"last": site.windows.first})
                }
            )
            with pytest.raises(collect.Refused):
                collect.scrape(site, tmp_path)
            assert not list((tmp_path / site.label).glob("pages/*"))
            if site.name in ("Disallow", "RSL against AI input", "RSL unreadable"):
                with pytest.raises(collect.Refused):
                    collect.scrape(site, tmp_path, research=True)
            else:
                assert collect.scrape(site, tmp_path, research=True)["may_train"].unique().tolist() == [False]


def test_a_signal_on_a_later_page_reserves_the_whole_source(source, spoil, tmp_path):
    spoil(
        lambda q, reply: Reply(reply.body, headers={"tdm-reservation": "1"}) if "page=3" in q.path else None
    )
    with pytest.raises(collect.Refused, match="TDMRep"):
        collect.scrape(source(), tmp_path)
    for _ in range(2):
        table = collect.scrape(source(research=True), tmp_path)
        assert len(table) == 60 and not table["may_train"].any()


def test_a_new_reservation_covers_stored_rows_and_an_outage_does_not(site, source, tmp_path):
    assert collect.scrape(source(), tmp_path)["may_train"].all()
    site.answer = lambda request: Reply(status=503)
    with pytest.raises(ShitlibError, match="503"):
        collect.scrape(source(), tmp_path)
    assert collect.stored(source(), tmp_path)["may_train"].all()
    site.answer, site.policy = site.respond, archive.POLICIES["§ 44b comment"]
    with pytest.raises(collect.Refused):
        collect.scrape(source(), tmp_path)
    with pytest.raises(collect.Refused):
        collect.stored(source(), tmp_path)
    assert not collect.stored(source(research=True), tmp_path)["may_train"].any()


def test_rows_that_link_into_a_reserved_part_are_kept_from_training(site, source, tmp_path):
    site.policy = Policy("User-agent: GPTBot\nDisallow: /presse/5")
    table = collect.scrape(source(base=None), tmp_path)
    pd.testing.assert_series_equal(
        table["may_train"], ~table["url"].str.contains("/presse/5"), check_names=False
    )
    assert table["may_train"].sum() == 49


def test_an_old_robots_txt_is_read_again(site, source, spoil, monkeypatch, tmp_path):
    def a_day_passes(request, reply):
        monkeypatch.setattr(gate, "MAX_AGE", -1)
        site.policy = archive.POLICIES["Disallow"]

    spoil(a_day_passes)
    with pytest.raises(collect.Refused, match="Disallow: /presse/"):
        collect.scrape(source(), tmp_path)
