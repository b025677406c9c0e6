import gzip
import os
import random
import re
import signal
import subprocess
import sys
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shitlib import collect, sample
from shitlib.collect.shelf import Shelf
from shitlib.errors import ShitlibError
from shitlib.sample.archive import LISTING, Archive, Reply, markup


def assert_holds(table, releases):
    columns = ["headline", "teaser", "url"]
    assert table[columns].to_numpy().tolist() == releases[columns].to_numpy().tolist()
    assert table["id"].is_unique


def test_the_sample_comes_back_unaltered_from_any_port(tmp_path):
    releases = sample.releases(1500)
    for _ in range(2):
        with Archive(releases) as site:
            pd.testing.assert_frame_equal(collect.scrape(site.source(), tmp_path), releases)


def test_windows_go_oldest_first_and_finished_ones_are_not_fetched_again(
    site, source, listed, releases, tmp_path
):
    first = collect.scrape(source(monthly=True), tmp_path)
    months = [re.search(r"created_1=01\.(\d\d)", path)[1] for path in listed()]
    assert list(dict.fromkeys(months)) == ["12", "01", "02", "03"]
    assert_holds(first, releases[:60])
    site.publish(releases[80:])
    second = collect.scrape(source(monthly=True), tmp_path)
    assert all("created_1=01.03.2024" in path for path in listed())
    assert_holds(second, releases.drop(range(60, 80)))
    assert second["id"][:60].equals(first["id"])


def test_a_later_run_stops_at_known_rows_but_not_at_a_pinned_one(
    site, source, spoil, listed, releases, tmp_path
):
    pinned = b'<div class="view-content">' + markup.row(releases.iloc[0]).encode()
    spoil(lambda request, reply: reply.body.replace(b'<div class="view-content">', pinned))
    collect.scrape(source(), tmp_path)
    listed()
    collect.scrape(source(), tmp_path)
    assert len(listed()) == 1
    site.publish(releases[60:83])
    assert_holds(collect.scrape(source(), tmp_path), releases[:83])
    assert len(listed()) == 3


def test_a_list_that_runs_oldest_first_grows_at_its_end(site, source, listed, releases, tmp_path):
    for count in (35, 58):
        site._releases = []
        site.publish(releases[:count][::-1])
        listed()
        assert_holds(collect.scrape(source(), tmp_path), releases[:count])
    assert len(listed()) == 4


def test_pages_that_each_run_forwards_do_not_hide_older_ones(site, source, releases, tmp_path):
    site._releases = []
    for start in range(0, 60, 10):
        site.publish(releases[start : start + 10][::-1])
    assert_holds(collect.scrape(source(), tmp_path, until="2024-01-20"), releases[:27])


@pytest.mark.parametrize("monthly", [False, True])
def test_bounds_save_requests_and_a_wider_run_fills_in(source, listed, releases, tmp_path, monthly):
    table = collect.scrape(source(monthly), tmp_path, since="02.02.2024", until="2024-02-09")
    days = releases["published"].dt.strftime("%m-%d")
    assert_holds(table, releases[days.between("02-02", "02-09")])
    assert len(listed()) <= 3
    assert_holds(collect.scrape(source(monthly), tmp_path), releases[:60])


def test_faults_are_survived(source, spoil, releases, tmp_path):
    def cp1252(reply):
        return Reply(reply.body.decode().encode("cp1252"), headers=reply.headers)

    faults = [
        lambda reply: Reply(status=0),
        lambda reply: Reply(status=429, headers={"Retry-After": "7"}),
        lambda reply: Reply(status=500),
        lambda reply: Reply(reply.body[:900], headers={"Content-Length": str(len(reply.body))}),
        lambda reply: Reply(reply.body[:-900], headers={"Content-Length": ""}),
        cp1252,
        lambda reply: Reply(gzip.compress(reply.body)[:-60], headers={"Content-Encoding": "gzip"}),
        lambda reply: Reply(b""),
        lambda reply: Reply(reply.body, headers={"Content-Type": "text/html; charset=iso-8859-1"}),
    ]
    spoil(lambda request, reply: faults.pop(0)(reply) if faults else None)
    assert_holds(collect.scrape(source(), tmp_path), releases[:60])
    assert not faults


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([0, 0, 1, 4, 10, 13, "fail"]), max_size=8))
def test_news_and_outages_in_mid_crawl_lose_and_double_nothing(site, source, spoil, releases, events):
    site._releases, published = [], 35
    site.publish(releases[:published])

    def happen(request, reply):
        nonlocal published
        event = events.pop(0) if events else 0
        if event == "fail":
            return Reply(status=403)
        site.publish(releases[published : published + event])
        published += event

    spoil(happen)
    with TemporaryDirectory() as folder:
        while events:
            try:
                collect.scrape(source(), folder)
            except ShitlibError as error:
                assert "403" in str(error) or "loops" in str(error)
        assert_holds(collect.scrape(source(), folder), releases[:published])


KILLED = """
import os, sys
from shitlib import collect
source = collect.Source.model_validate_json(sys.argv[1])
for line in sys.stdin:
    if (child := os.fork()) == 0:
        steps, replace = iter(range(int(line), 0, -1)), os.replace
        def dying(*paths):
            next(steps, None) or os.kill(os.getpid(), 9)
            replace(*paths)
            next(steps, None) or os.kill(os.getpid(), 9)
        os.replace = dying
        collect.scrape(source, sys.argv[2])
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_kills_at_random_points(source, releases, tmp_path):
    """Each run is killed just before or after one of its writes."""
    closed = source(True, windows={"size": "month", "first": "2024-01-01", "last": "2024-02-29"})
    points = "".join(f"{n}\n" for n in random.Random(0).choices(range(14), k=12))
    command = [sys.executable, "-c", KILLED, closed.model_dump_json(), tmp_path]
    ends = subprocess.run(command, input=points, capture_output=True, text=True, check=True).stdout.split()
    assert ends.count(str(-signal.SIGKILL)) >= 6 and set(ends) <= {"0", "-9"}
    assert_holds(collect.scrape(closed, tmp_path), releases[:60])
    assert not list(tmp_path.rglob(".partial-*"))


def on_page(number, old, new):
    return lambda request, reply: reply.body.replace(old, new) if f"page={number}" in request.path else None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (on_page(2, b"views-row", b"karte"), "changed layout.*row selector"),
        (on_page(2, b"field-title", b"titel"), "headline selector"),
        (on_page(2, b"<time datetime", b"<time data-x"), "published selector"),
        (on_page(2, b'datetime="2024', b'datetime="bald'), "cannot be read"),
        (on_page(2, b"Zur n", b"Die n"), "paging has changed"),
        (on_page(2, b'<a href="?page=3', b'<button data-x="'), "paging has changed"),
        (on_page(2, b"page=3", b"page=1"), "loops"),
        (on_page(2, b"?page=3", b"//elsewhere.example/?page=3"), "another host"),
        (
            lambda q, r: b"<html>Bitte Captcha l\xc3\xb6sen</html>" if "page=2" in q.path else None,
            "block page",
        ),
        (lambda q, r: markup.page([]).encode() if "page=2" in q.path else None, "has no rows"),
        (lambda q, r: Reply(status=403) if "page=2" in q.path else None, "blocks us"),
        (lambda q, r: Reply(status=404) if "page=2" in q.path else None, "status 404"),
        (lambda q, r: Reply(status=503) if "page=2" in q.path else None, "status 503"),
        (lambda q, r: markup.page([]).encode(), "no rows"),
    ],
)
def test_a_broken_site_is_an_error_and_the_next_run_recovers(
    source, spoil, releases, tmp_path, change, message
):
    spoil(change)
    with pytest.raises(ShitlibError, match=message):
        collect.scrape(source(), tmp_path)
    spoil(lambda request, reply: None)
    assert_holds(collect.scrape(source(), tmp_path), releases[:60])


@pytest.mark.parametrize("paging", [{"next": "a[rel=next]"}, {"parameter": "page", "first": 0}])
def test_a_site_that_ignores_the_page_number_loops(source, spoil, releases, tmp_path, paging):
    rows = releases[:10].to_dict("records")
    spoil(
        lambda request, reply: markup.page(rows, f"{request.path}x" if "?" in request.path else "?x").encode()
    )
    with pytest.raises(ShitlibError, match="loops"):
        collect.scrape(source(paging=paging), tmp_path)


@pytest.mark.parametrize("past_the_end", ["empty", "404", "last page", "note"])
def test_numbered_pages(site, source, spoil, releases, tmp_path, past_the_end):
    site.publish(releases[60:63])
    endings = {
        "404": Reply(status=404),
        "last page": markup.page(releases[:3][::-1].to_dict("records")).encode(),
        "note": b"<html>Keine Meldungen</html>",
    }
    spoil(lambda request, reply: endings.get(past_the_end) if "page=7" in request.path else None)
    assert_holds(collect.scrape(source(paging={"parameter": "page", "first": 0}), tmp_path), releases[:63])


def test_an_ignored_date_window_is_an_error(site, source, tmp_path):
    with pytest.raises(ShitlibError, match="ignores the date window"):
        collect.scrape(source(True, url=f"{site.url}{LISTING}?von={{first}}"), tmp_path)


def test_renamed_rows_do_not_pass_for_an_empty_window(source, spoil, tmp_path):
    spoil(
        lambda request, reply: reply.body.replace(b"views-row", b"x") if "1=01.02" in request.path else None
    )
    with pytest.raises(ShitlibError, match="changed layout"):
        collect.scrape(source(monthly=True), tmp_path)
    assert len(list(tmp_path.glob("*/rejected/*.gz"))) == 1


def test_an_edit_is_no_new_item_but_a_shared_link_is(site, source, spoil, releases, tmp_path):
    site.publish(releases[59:60].assign(headline="Anderer Fall, gleicher Link"))
    first = collect.scrape(source(), tmp_path)
    spoil(lambda request, reply: reply.body.replace(b"Esel Nr. 58", b"Muli Nr. 58"))
    assert len(first) == 61
    pd.testing.assert_frame_equal(collect.scrape(source(), tmp_path), first)


def test_stored_pages_can_be_parsed_again_with_other_selectors(site, source, listed, tmp_path):
    table = collect.scrape(source(), tmp_path)
    stored = gzip.decompress(min(tmp_path.glob("*/pages/*")).read_bytes())
    assert stored.endswith(site.respond(site.requests[3]).body)
    site.requests.clear()
    pd.testing.assert_frame_equal(collect.scrape(source(), tmp_path, from_folder=tmp_path), table)
    assert set(collect.stored(source(selectors={"teaser": ".field-category"}), tmp_path)["teaser"]) == {
        "Tiere"
    }
    assert not site.requests


def test_two_runs_do_not_share_a_folder(source, tmp_path):
    with Shelf(tmp_path / source().label).opened(), pytest.raises(ShitlibError, match="Another run"):
        collect.scrape(source(), tmp_path)
