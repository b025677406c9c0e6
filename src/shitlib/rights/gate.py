"""The only way to a page: each request passes robots.txt, and each reply is read for signals."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from shitlib import web
from shitlib.errors import ShitlibError
from shitlib.rights import replies, rsl
from shitlib.rights.files import AI_TXT, TDMREP, AiTxt, TdmRep
from shitlib.rights.robots import Robots
from shitlib.rights.verdict import ANY_AI, FETCH, NOTHING, Evidence, Verdict

FILE_BYTES = 2**20  # RFC 9309 asks for 500 KiB at least
MAX_LICENCES = 20
MAX_AGE = 24 * 3600  # seconds; the RFC's limit on caching robots.txt

Keep = Callable[[web.Response], None]


class Barred(ShitlibError):
    """robots.txt, or the rule that a site cannot send us just anywhere, stops a request."""


@dataclass
class _Site:
    robots: Robots
    read_at: float
    evidence: list[Evidence]  # about the state of its files; it holds for every page
    files: list[TdmRep | AiTxt] | None = None  # read when first needed
    licences: dict[str, list[rsl.Scope]] = field(default_factory=dict)


class Gate:
    """`keep` is handed each file that a verdict rests on."""

    def __init__(self, client: web.Client, keep: Keep | None = None) -> None:
        self.client, self._keep = client, keep
        self._sites: dict[str, _Site] = {}

    def _site(self, url: str) -> _Site:
        home = web.origin(url)
        if home not in self._sites or web.clock.monotonic() - self._sites[home].read_at > MAX_AGE:
            text, evidence = self._robots_txt(home)
            robots = Robots(text)
            self._sites[home] = _Site(robots, web.clock.monotonic(), evidence)
            self.client.crawl_delays[home] = robots.crawl_delay or 0.0
        return self._sites[home]

    def _robots_txt(self, home: str) -> tuple[str, list[Evidence]]:
        def state(what: str, forbids: frozenset[str] = NOTHING) -> tuple[str, list[Evidence]]:
            return "", [Evidence("robots.txt", "RFC 9309", what, forbids)]

        try:
            reply = self._file(home, f"{home}/robots.txt", ask=False)
        except ShitlibError as error:
            return state(f"the rules are unknown, so nothing may be fetched. {error}", FETCH)
        if not reply.ok:
            return state(f"status {reply.status}, so there are no rules")
        if reply.is_html and "user-agent:" not in reply.text.lower():
            return state(
                "an HTML page came in its place, so there are no rules, and the owner's wish is unknown"
            )
        return reply.text.removeprefix("ï").removeprefix("»"), []  # the remains of a byte-order mark

    def _file(self, home: str, url: str, ask: bool = True) -> web.Response:
        """A file about rights, which may lie on another host. After too many redirects, the last of them."""
        for _ in range(web.MAX_REDIRECTS + 1):
            url = _in_realm(home, url)
            if ask and (bars := self.bars(url)):
                raise Barred(f"{url} is closed to us by {bars[0]}")
            reply = self.client.get(url, limit=FILE_BYTES)
            if not reply.redirect:
                break
            url = reply.redirect
        if reply.ok and self._keep:
            self._keep(reply)
        return reply

    def _root_files(self, site: _Site, home: str) -> list[TdmRep | AiTxt]:
        if site.files is None:
            site.files = []
            for name, kind in ((TDMREP, TdmRep), (AI_TXT, AiTxt)):
                try:
                    reply = self._file(home, home + name)
                except Barred:
                    site.evidence.append(Evidence("Not read", name, "the file is closed to us", NOTHING))
                except ShitlibError as error:
                    site.evidence.append(Evidence("Unreadable, so counted as no", name, str(error), ANY_AI))
                else:
                    site.files += [kind(reply.text)] if reply.ok and not reply.is_html else []
        return site.files

    def _licence(self, url: str, licence: str) -> list[Evidence]:
        known, home = self._site(url).licences, web.origin(url)
        if licence not in known:
            where = licence.removeprefix(home)
            if len(known) >= MAX_LICENCES:
                return [rsl.unreadable(where, f"the site names more than {MAX_LICENCES} licences")]
            try:
                reply = self._file(home, licence)
                if not reply.ok:
                    raise ShitlibError(f"status {reply.status}")
                known[licence] = rsl.parse(reply.text, where)
            except ShitlibError as error:
                known[licence] = [rsl.Scope("", "/", (rsl.unreadable(where, str(error)),))]
        return rsl.reservations(known[licence], url)

    def bars(self, url: str) -> list[Evidence]:
        """What forbids fetching `url`."""
        site = self._site(url)
        return [found for found in site.evidence if found.forbids == FETCH] or site.robots.bars(url)

    def speaks_of_ai(self, url: str) -> bool:
        """If not, all pages of this site are alike, and there is no need to ask about each."""
        site = self._site(url)
        return site.robots.speaks_of_ai or bool(self._root_files(site, web.origin(url)))

    def ask(self, url: str) -> Verdict:
        """What the site's files say about `url`, which is not itself fetched."""
        site, bars = self._site(url), self.bars(url)
        files = self._root_files(site, web.origin(url)) if not bars or site.robots.bars(url) else []
        licences = (web.resolve(web.origin(url), target) for target in site.robots.licences)
        evidence = chain(
            bars,
            site.robots.reservations(url),
            *(file.reservations(url) for file in files),
            *(self._licence(url, licence) for licence in licences),
            site.evidence,
        )
        return Verdict(url, crawl_delay=site.robots.crawl_delay).plus(evidence)

    def read(self, reply: web.Response) -> list[Evidence]:
        """The signals in a reply, with the licences that it names."""
        evidence, licences = replies.read(reply)
        return evidence + [found for licence in licences for found in self._licence(reply.url, licence)]

    def follow(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        is_cut: Callable[[web.Response], bool] | None = None,
    ) -> Iterator[tuple[Verdict, web.Response | None]]:
        """The growing verdict before each request (with no reply) and after it, along the redirects.

        A caller who does not like the verdict, or where a reply redirects to, simply stops iterating.
        """
        verdict = self.ask(url)
        for _ in range(web.MAX_REDIRECTS + 1):
            yield verdict, None
            if not verdict.may_fetch:
                return
            reply = self.client.get(url, headers, is_cut=is_cut)
            verdict = verdict.plus(self.read(reply))
            yield verdict, reply
            if not reply.redirect:
                return
            url = _in_realm(url, reply.redirect)
            verdict = verdict.plus(self.ask(url).evidence)
        raise ShitlibError(f"{verdict.url} redirects more than {web.MAX_REDIRECTS} times.")


def _in_realm(home: str, url: str) -> str:
    url = web.address(url)
    if web.realm(url) != web.realm(home):
        raise Barred(
            f"{url} is not fetched, as a {web.realm(home)} site cannot send us to a {web.realm(url)} one."
        )
    return url
