import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import rights
from shitlib.errors import ShitlibError
from shitlib.rights.robots import Robots, matches
from shitlib.sample.archive import Reply, Server


@pytest.mark.parametrize(
    ("robots", "path", "allowed"),
    [
        ("User-agent: *\nDisallow: /a", "/a/b", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nDisallow: /\nUser-agent: ShitLib/1.0\nAllow: /", "/a", True),
        ("User-agent: lib\nDisallow: /", "/a", True),
        ("User-agent: shitlib\nDisallow: /x\n\nUser-agent: shitlib\nDisallow: /a", "/a", False),
        ("User-agent: *\nSitemap: /s.xml\nUser-agent: b\nDisallow: /", "/a", False),
        ("User-agent: *\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "/a", False),
        ("User-agent: *\nCrawl-delay: 1\n\nUser-agent: b\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow:\nUser-agent: b\nDisallow: /", "/a", True),
        ("Disallow: /\nUser-agent: *\nDisallow: /x", "/a", True),
        ("\ufeffUser-agent: *\rDisallow: /ä", "/%C3%A4", False),
        ("User-agent: *\nDisallow: /a\nDisallow: x://[", "/b/../a", False),
        ("User-agent: *\nDisallow: /\nAllow: /a/index.html", "/a/", False),
        ("User-agent: *\nDisallow: /*?page=", "/a?page=2", False),
        ("User-agent: *\n" + "# filler\n" * 56_000 + "Disallow: /a", "/a", False),
    ],
    ids=range(15),
)
def test_rules(check, robots, path, allowed):
    assert check(robots, path).may_fetch is allowed


@pytest.mark.parametrize(("status", "allowed"), [(401, 1), (403, 1), (404, 1), (429, 0), (500, 0), (0, 0)])
def test_status_of_robots_txt(check, server, status, allowed):
    verdict = check(Reply(b"User-agent: *\nDisallow: /", status))
    assert verdict.may_fetch == verdict.may_train == allowed
    assert allowed or {request.path for request in server.requests} == {"/robots.txt"}


def test_a_closed_site_is_asked_nothing_else(check, server):
    verdict = check("User-agent: *\nDisallow: /")
    assert [request.path for request in server.requests] == ["/robots.txt"]
    assert not verdict.may_train and not verdict.reserved
    assert '"Disallow: /"' in str(verdict)


def test_robots_txt_may_move_five_times_and_to_another_host(check):
    with Server(lambda request: Reply(b"User-agent: *\nDisallow: /a")) as other:
        hops = {f"/{n}": Reply(status=301, headers={"Location": f"/{n + 1}"}) for n in range(1, 4)}
        hops["/4"] = Reply(status=302, headers={"Location": f"{other.url}/rules"})
        assert not check(Reply(status=301, headers={"Location": "/1"}), "/a", hops).may_fetch
    assert check(Reply(status=301, headers={"Location": "/robots.txt"})).may_fetch


def test_a_redirect_does_not_slip_past_robots_txt(check, server):
    moved = {"/": Reply(status=302, headers={"Location": "/private"})}
    assert not check("User-agent: *\nDisallow: /private", files=moved).may_fetch
    assert "/private" not in [request.path for request in server.requests]


@pytest.mark.parametrize(
    ("robots", "reserved"),
    [
        ("User-agent: gptbot/1.2\nDisallow: /", True),
        ("User-agent: Bingbot, CCBot\nDisallow: /news", True),
        ("User-agent: *\nUser-agent: ClaudeBot Disallow: /\nDisallow: /x", True),
        ("User-agent: Bytespider\nUser-agent: Diffbot\nDisallow: /", True),
        ("User-agent: Bytespider\nUser-agent: AhrefsBot\nDisallow: /", False),
        ("User-agent: GPTBot\nDisallow: /sport/", False),
        ("User-agent: Applebot\nUser-agent: ChatGPT-User\nDisallow: /", False),
        ("# Keep the AI bots out\n# User-agent: GPTBot\n# Disallow: /", False),
        ("# Rechte nach §44 b UrhG bleiben bei uns.", True),
        (b"# Nutzung gem\xe4\xdf \xa7 44b(3) ausgeschlossen", True),
        ("# The use of this site for text and\n# data mining is prohibited.", True),
        ("# Die Inhalte dürfen ohne Vertrag nicht zum Training von KI verwendet werden.", True),
        ("# We do not reserve any rights under § 44b UrhG.", False),
        ("# All rights reserved. AI crawlers are welcome.", False),
        ("# build 7f44b2\nUser-agent: *\nDisallow: /44b/", False),
        ("# Restrictions via content signals are reservations of rights under Directive 2019/790.", False),
    ],
)
def test_bans_and_notices(check, robots, reserved):
    verdict = check(robots, "/news")
    assert verdict.may_fetch and verdict.may_input
    assert verdict.may_train is not reserved
    assert bool(verdict.reasons) is reserved


def test_crawl_delay_belongs_to_its_group():
    assert Robots("User-agent: a\nCrawl-delay: 60\nUser-agent: *\nDisallow: /x").crawl_delay is None
    assert Robots("User-agent: *\nCrawl-delay: 9\n\nUser-agent: shitlib\nCrawl-delay: 2.5").crawl_delay == 2.5


@pytest.mark.parametrize("url", ["", "ftp://127.0.0.1/", "file:///robots.txt", "http://", "http://[::1"])
def test_bad_addresses(url):
    with pytest.raises(ShitlibError, match="no web address"):
        rights.check(url)


WORDS = [
    "User-agent: ",
    "*",
    "GPTBot",
    "Disallow: ",
    "Allow: ",
    "Content-Usage: ",
    "Crawl-delay: ",
    "License: ",
]


@given(st.lists(st.sampled_from([*WORDS, "/", "//", "[", "$", "\n", "#"]) | st.text(max_size=4), max_size=40))
def test_any_text_is_a_robots_txt(parts):
    robots = Robots("".join(parts))
    assert not robots.bars("http://site.example/robots.txt")
    assert all(
        found.quote
        for found in [*robots.bars("http://x.example/a"), *robots.reservations("http://x.example/a")]
    )


@given(st.text("ab/", max_size=5), st.text("ab", max_size=5))
def test_a_plain_pattern_is_a_prefix(pattern, path):
    assert matches(f"/x{pattern}", f"http://site.example/x{path}") == path.startswith(pattern)
