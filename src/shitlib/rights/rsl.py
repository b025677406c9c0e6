"""Really Simple Licensing. Real documents stray from the standard: read leniently, decide strictly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree

from shitlib import web
from shitlib.rights.robots import matches
from shitlib.rights.verdict import ANY_AI, INPUT, NOTHING, TRAIN, Evidence

# The second spellings are those of the 0.9 draft.
_TOKENS = {
    "train": {"all", "ai-all", "ai-train", "train-ai", "train-genai"},
    "input": {"all", "ai-all", "ai-input", "ai-use"},
}
_FREE = {"free", "attribution"}
_HERE = {"de", "eu"}


def unreadable(where: str, why: str) -> Evidence:
    return Evidence("RSL", where, f"a licence is named but cannot be read, which counts as no: {why}", ANY_AI)


@dataclass(frozen=True)
class Scope:
    """One <content> element: the addresses it covers, and what its licences come to."""

    host: str
    pattern: str
    evidence: tuple[Evidence, ...]


def _quote(element: Any) -> str:
    attributes = "".join(f' {name}="{value}"' for name, value in element.items())
    return f"<{etree.QName(element).localname}{attributes}>{(element.text or '').strip()}"


def _listed(licence: Any, tag: str, kind: str) -> tuple[set[str], str]:
    elements = [e for e in licence.iterfind(f"{{*}}{tag}") if e.get("type", "usage").lower() == kind]
    words = " ".join(text for element in elements for text in element.itertext())
    return set(re.findall(r"[\w-]+", words.lower())), " ".join(map(_quote, elements))


def _obstacle(licence: Any, use: str) -> str | None:
    """Why this licence does not grant `use` to an unknown user in Germany, for free."""
    permitted, quote = _listed(licence, "permits", "usage")
    if quote and not permitted & _TOKENS[use]:
        return f"permits only {quote}"
    for payment in licence.iterfind("{*}payment"):
        kind = payment.get("type", "").lower()
        if kind not in _FREE and (kind or len(payment)) and (kind != "training" or use == "train"):
            return f"asks for payment: {_quote(payment)}"
    if quote := _listed(licence, "permits", "user")[1] or _listed(licence, "prohibits", "user")[1]:
        return f"is limited to some users: {quote}"
    inside, permits = _listed(licence, "permits", "geo")
    outside, prohibits = _listed(licence, "prohibits", "geo")
    if (permits and not inside & _HERE) or outside & _HERE:
        return f"does not cover Germany: {permits} {prohibits}"
    duty = licence.find("{*}reporting")
    return None if duty is None else f"demands reports: {_quote(duty)}"


def _judge(content: Any, where: str) -> Iterator[Evidence]:
    licences = content.findall("{*}license")
    if content.get("server") or not licences:
        why = "needs a token from a licence server" if licences else "holds no licence"
        yield Evidence("RSL", where, f"{_quote(content)} {why}", ANY_AI)
        return
    prohibited = NOTHING
    for licence in licences:
        tokens, quote = _listed(licence, "prohibits", "usage")
        if (
            forbids := ANY_AI
            if tokens & _TOKENS["input"]
            else TRAIN
            if tokens & _TOKENS["train"]
            else NOTHING
        ):
            prohibited |= forbids
            yield Evidence("RSL", where, quote, forbids)
        if licence.find("{*}payment[@type='attribution']") is not None:
            yield Evidence("RSL", where, "the licence asks for attribution", NOTHING)
    for use, forbids in (("train", TRAIN), ("input", INPUT)):
        obstacles = [_obstacle(licence, use) for licence in licences]
        if use not in prohibited and all(obstacles):
            yield Evidence("RSL", where, f"for ai-{use}, the licence {obstacles[-1]}", forbids)


def parse(text: str, where: str, embedded: bool = False) -> list[Scope]:
    """The scopes of a licence document, or of those `embedded` in a feed."""
    text = re.sub(r"\A\s*(<\?xml[^>]*>)?", "", text)
    try:
        if "<!ENTITY" in text:
            raise ValueError
        root = etree.fromstring(text, etree.XMLParser(resolve_entities=False, recover=embedded))
        contents = [
            element
            for element in root.iter("{*}content")
            if not embedded or "rslstandard.org" in element.tag or element.find("{*}license") is not None
        ]
        if not contents and not (embedded and "<rsl:content" not in text):
            raise ValueError
    except (etree.XMLSyntaxError, ValueError, AttributeError):
        return [Scope("", "/", (unreadable(where, "it is not valid RSL"),))]
    scopes = []
    for content in contents:
        url = content.get("url", "").strip()
        host, pattern = (web.origin(url), web.path(url)) if "://" in url else ("", url or "/")
        scopes.append(Scope(host.partition("://")[2].lower(), pattern, tuple(_judge(content, where))))
    return scopes


def reservations(scopes: list[Scope], url: str) -> list[Evidence]:
    """The narrowest scope that covers `url` decides. Hosts count only if the document names this one."""
    host = web.origin(url).partition("://")[2]
    if any(scope.host == host for scope in scopes):
        scopes = [scope for scope in scopes if scope.host in ("", host)]
    covering = [(len(s.pattern.rstrip("*")), s) for s in scopes if matches(s.pattern, url)]
    longest = max((length for length, _ in covering), default=0)
    return [found for length, scope in covering if length == longest for found in scope.evidence]
