"""Requests on behalf of one source, and the rule that turns a verdict into a refusal."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from shitlib import web
from shitlib.collect import pages
from shitlib.collect.source import Source
from shitlib.errors import ShitlibError
from shitlib.rights import Evidence, Gate, Verdict


class Refused(ShitlibError):
    """The site does not allow what we want to do."""


def refusal(source: Source, verdict: Verdict) -> str | None:
    """Why `source` cannot be collected under this verdict, or None if it can."""
    if not verdict.may_fetch:
        return f"{source.name} may not be fetched: {verdict.against('fetch')[0]}"
    if not verdict.may_input:
        return f"{source.name} forbids any use with AI, so it is refused: {verdict.against('input')[0]}"
    if not verdict.may_train and not source.research:
        return (
            f"{source.name} reserves its rights, so it is refused unless its source file declares "
            f"non-commercial research (research = true, § 60d UrhG): {verdict.against('train')[0]}"
        )
    return None


def require_contact(source: Source, contact: str | None) -> None:
    if not source.is_reachable_by(contact):
        raise ShitlibError(
            f"Give a contact (--contact, an e-mail address), so that {source.name} can see who is asking."
        )


def client_for(source: Source, contact: str | None, tries: int) -> web.Client:
    require_contact(source, contact)
    return web.Client(contact, source.delay, tries)


class Visit:
    """`verdict` gathers the signals of all replies so far."""

    def __init__(self, source: Source, gate: Gate) -> None:
        self.source, self.gate = source, gate
        self.verdict = Verdict(source.home)

    def heed(self, evidence: Iterable[Evidence]) -> None:
        self.verdict = self.verdict.plus(found for found in evidence if found.forbids)
        if why := refusal(self.source, self.verdict):
            raise Refused(why)

    def _on_host(self, url: str, how: str) -> str:
        with suppress(ShitlibError):
            if web.same_host(self.source.home, web.address(url)):
                return web.address(url)
        raise ShitlibError(f"{self.source.name} {how} {url[:200]!r} on another host, which is not followed.")

    def fetch(self, url: str, headers: Mapping[str, str] | None = None) -> web.Response:
        selectors = self.source.selectors
        is_cut = pages.is_cut if not selectors or selectors.closing_tag else None
        for verdict, reply in self.gate.follow(self._on_host(url, "links its next page to"), headers, is_cut):
            self.heed(verdict.evidence)
            if reply and reply.redirect:
                self._on_host(reply.redirect, "redirects to")
        assert reply is not None  # `heed` raises whenever the gate stops short of a request
        return reply

    def _askable(self, links: Iterable[str]) -> Iterable[str]:
        for link in links:
            with suppress(ShitlibError):
                if web.realm(url := web.address(link)) == web.realm(self.source.home):
                    yield url

    def ask_publisher(self, links: Iterable[str]) -> None:
        """A feed often has a host of its own. The reservation is then on the site that its items link to."""
        hosts = Counter(map(web.origin, self._askable(links)))
        for host, _ in hosts.most_common(1):
            if not web.same_host(self.source.home, host):
                self.heed(found for found in self.gate.ask(f"{host}/").evidence if found.signal != "Disallow")

    def withheld(self, links: list[str]) -> list[str]:
        """The links into parts of the site that are reserved, although the list itself is not."""
        home = self.source.home
        if not self.verdict.may_train or not self.gate.speaks_of_ai(home):
            return []
        return [link for link in links if web.same_host(home, link) and self.gate.ask(link).reserved]


def require_ok(reply: web.Response) -> None:
    if reply.status in (401, 402, 403, 451):
        raise ShitlibError(f"{reply.url} blocks us with status {reply.status}.")
    if not reply.ok:
        raise ShitlibError(f"{reply.url} answered with status {reply.status}; the address may have changed.")
