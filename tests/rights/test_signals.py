import pytest

from shitlib import collect
from shitlib.sample import archive
from shitlib.sample.archive import Reply

TDMREP = "/.well-known/tdmrep.json"
NO_TRAINING = '<prohibits type="usage">ai-train</prohibits>'


def licence(*contents):
    scopes = "".join(f'<content url="{url}"><license>{terms}</license></content>' for url, terms in contents)
    return f'<rsl xmlns="https://rslstandard.org/rsl">{scopes}</rsl>'


def under(check, document, path="/"):
    verdict = check("License: /terms.xml", path, {"/terms.xml": document})
    return verdict.may_train, verdict.may_input


def test_every_practice_site_but_the_open_one_is_refused_with_evidence():
    with archive.reserving_sites() as sites:
        verdicts = collect.survey(sites)
    assert verdicts.index[verdicts["may_train"]].tolist() == ["open"]
    assert verdicts.index[~verdicts["may_input"]].tolist() == [
        "Disallow",
        "RSL against AI input",
        "RSL unreadable",
    ]
    assert (verdicts["evidence"].drop("open") != "").all()


@pytest.mark.parametrize(
    ("terms", "answers"),
    [
        ("", (True, True)),
        (NO_TRAINING, (False, True)),
        ('<prohibits type="usage">search,ai-input</prohibits>', (False, False)),
        ('<prohibits type="usage">ai-all</prohibits>', (False, False)),
        ('<permits type="usage">search</permits>', (False, False)),
        ('<permits type="usage">ai-train</permits>', (True, False)),
        (f'<permits type="usage">all</permits>{NO_TRAINING}', (False, True)),
        ('<permits type="usage">ai-all</permits><payment type="attribution"/>', (True, True)),
        ('<payment type="training"/>', (False, True)),
        ('<payment type="subscription"/>', (False, False)),
        ('<permits type="user">education</permits>', (False, False)),
        ('<permits type="geo">US</permits>', (False, False)),
        ('<permits type="geo">US EU</permits>', (True, True)),
        ("<reporting/>", (False, False)),
    ],
)
def test_rsl_terms(check, terms, answers):
    assert under(check, licence(("/", terms))) == answers


def test_the_narrower_rsl_scope_wins(check):
    document = licence(("/free/", ""), ("/", NO_TRAINING), ("/free/*.pdf$", NO_TRAINING))
    assert [under(check, document, path)[0] for path in ("/a", "/free/a", "/free/a.pdf")] == [
        False,
        True,
        False,
    ]


def test_rsl_needs_no_namespace(check):
    assert under(check, f'<rsl><content url="/"><license>{NO_TRAINING}</license></content></rsl>') == (0, 1)


@pytest.mark.parametrize(
    "document",
    [
        None,
        "",
        "<html><body>Hello</body></html>",
        licence(("/", ""))[:-9],
        Reply(status=500),
        '<!DOCTYPE rsl [<!ENTITY a "all">]>' + licence(("/", "<permits>&a;</permits>")),
        '<rsl><content url="/" server="/tokens"><license/></content></rsl>',
    ],
)
def test_a_licence_that_cannot_be_read_or_had_is_a_no(check, document):
    assert under(check, document) == (False, False)


def test_a_licence_outside_loopback_is_not_fetched_from_loopback(check):
    assert "cannot send us" in check("License: https://licences.example/rsl.xml").reasons[0]


def test_rsl_inline_and_in_a_feed(check):
    script = f'<script type="application/rsl+xml">{licence(("", NO_TRAINING))}</script>'
    assert not check(head=script).may_train
    feed = (
        '<rss xmlns:rsl="https://rslstandard.org/rsl"><channel><item><rsl:content url="/a"><rsl:license>'
        '<rsl:prohibits type="usage">ai-train</rsl:prohibits></rsl:license></rsl:content>'
        "</item></channel></rss>"
    )
    verdict = check(path="/feed", files={"/feed": feed})
    assert (verdict.may_train, verdict.may_input) == (False, True)


@pytest.mark.parametrize(
    ("site", "may_train"),
    [
        (
            {"files": {TDMREP: '[{"location":"/n","tdm-reservation":0},{"tdm-reservation":1}]'}},
            1,
        ),
        (
            {"files": {TDMREP: '[{"tdm-reservation":1},{"location":"/n","tdm-reservation":0}]'}},
            0,
        ),
        ({"files": {TDMREP: '{"tdm-reservation": "1"}'}}, 0),
        ({"files": {TDMREP: '[{"location": "/", "tdm-reservation": 1},]'}}, 0),
        ({"files": {TDMREP: "<html>Not found</html>", "/ai.txt": "<html>Disallow: /</html>"}}, 1),
        ({"files": {TDMREP: Reply(status=503)}}, 0),
        ({"headers": {"TDM-Reservation": "1"}, "head": '<meta name="tdm-reservation" content="0">'}, 0),
        ({"headers": {"TDM-Reservation": "0"}}, 1),
        ({"headers": {"X-Robots-Tag": "noindex, NoAI"}}, 0),
        ({"headers": {"X-Robots-Tag": "otherbot: noai"}}, 1),
        ({"headers": {"X-Robots-Tag": "noimageai"}}, 1),
        ({"head": "<META CONTENT='NOAI' NAME='Robots'>"}, 0),
        ({"head": "<!-- <meta name='robots' content='noai'> -->"}, 1),
        ({"head": "<!-- Vorbehalt nach § 44b UrhG -->"}, 0),
        ({"head": '<link rel="license" href="https://licences.example/cc-by"><!-- rsl -->'}, 1),
        ({"files": {"/ai.txt": "User-Agent: *\nDisallow: *.txt\nDisallow: *.pdf"}}, 0),
        ({"files": {"/ai.txt": "User-Agent: *\nDisallow: *.jpg\nAllow: /"}}, 1),
        ({"files": {"/ai.txt": "Disallow: /"}}, 0),
        ({"files": {"/ai.txt": "Training: deny"}}, 0),
        ({"robots": "User-agent: *\nContent-Signal: search=no, ai-train=yes"}, 1),
        ({"robots": "User-agent: otherbot\nContent-Signal: ai-train=no"}, 1),
        ({"robots": "Content-Signal: ai-train=no\nUser-agent: *\nAllow: /"}, 0),
        ({"robots": "User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /news train-ai=y"}, 1),
        ({"robots": "User-agent: *\nContent-Usage: train-ai=y\nContent-Usage: /news train-ai=n"}, 0),
        ({"robots": "User-agent: *\nContent-Usage: train-ai=y\nContent-Usage: train-ai=n"}, 0),
        ({"robots": "User-agent: *\nContent-Signal: ai-train=yes", "headers": {"X-Robots-Tag": "noai"}}, 0),
    ],
)
def test_other_signals(check, site, may_train):
    assert check(path="/news", **site).may_train == may_train


@pytest.mark.parametrize(
    "robots", ["User-agent: *\nContent-Signal: ai-input=no", "# Use for AI training or RAG is prohibited."]
)
def test_bans_on_ai_input(check, robots):
    verdict = check(robots)
    assert verdict.may_fetch and not verdict.may_input and not verdict.may_train


def test_a_signal_on_a_redirect_counts(check):
    assert not check(
        files={"/": Reply(status=301, headers={"Location": "/a", "tdm-reservation": "1"})}
    ).may_train


def test_quotes_cannot_steer_the_terminal(check):
    report = str(check("# § 44b UrhG \x1b[2J vorbehalten"))
    assert "§ 44b UrhG" in report and "\x1b" not in report
