"""Invented sites that reserve their rights, one for each way of doing so."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Policy:
    robots: str = "User-agent: *\nDisallow: /intern/\n"
    files: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    head: str = ""  # markup for each page's <head>
    feed: str = ""  # markup for each feed


def _licence(usage: str) -> str:
    return (
        '<rsl xmlns="https://rslstandard.org/rsl"><content url="/"><license>'
        f'<prohibits type="usage">{usage}</prohibits></license></content></rsl>'
    )


_NO_TRAINING = {"/rsl.xml": _licence("ai-train")}
_RSL_LINK = 'rel="license" type="application/rsl+xml"'

POLICIES = {
    "open": Policy(),
    "Disallow": Policy("User-agent: *\nDisallow: /presse/\n"),
    "AI crawlers by name": Policy("User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n"),
    "§ 44b comment": Policy(
        "# Text und Data Mining nach § 44b UrhG bleibt vorbehalten.\nUser-agent: *\nAllow: /\n"
    ),
    "RSL in robots.txt": Policy("License: /rsl.xml\n", _NO_TRAINING),
    "RSL in a header": Policy(
        files=_NO_TRAINING, headers={"Link": f"</rsl.xml>; {_RSL_LINK.replace(' ', '; ')}"}
    ),
    "RSL in the page": Policy(files=_NO_TRAINING, head=f'<link {_RSL_LINK} href="/rsl.xml">'),
    "RSL in the feed": Policy(feed=_licence("ai-train")),
    "RSL against AI input": Policy("License: /rsl.xml\n", {"/rsl.xml": _licence("ai-train ai-input")}),
    "RSL unreadable": Policy("License: /rsl.xml\n"),
    "TDMRep file": Policy(files={"/.well-known/tdmrep.json": '[{"location": "/", "tdm-reservation": 1}]'}),
    "TDMRep header": Policy(headers={"tdm-reservation": "1"}),
    "TDMRep meta": Policy(head='<meta name="tdm-reservation" content="1">'),
    "Content-Signal": Policy("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n"),
    "Content-Usage": Policy(headers={"Content-Usage": "train-ai=n"}),
    "noai header": Policy(headers={"X-Robots-Tag": "noai"}),
    "noai meta": Policy(head='<meta name="robots" content="index, noai">'),
    "ai.txt": Policy(files={"/ai.txt": "User-agent: *\nDisallow: /\n"}),
}
