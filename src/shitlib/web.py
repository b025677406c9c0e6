"""Polite HTTP: an honest name, a pause between requests, patience with faults, and limits on replies."""

import ipaddress
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cached_property
from importlib.metadata import version
from itertools import accumulate
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import requests
import urllib3
import webencodings
from bs4.dammit import EncodingDetector
from selectolax.lexbor import LexborHTMLParser

from shitlib.decoding import decode
from shitlib.errors import ShitlibError

AGENT = "shitlib"
DELAY = 1.0
TIMEOUT = 30.0  # seconds of silence
DEADLINE = 120.0  # seconds for a whole body
LONGEST_WAIT = 600.0
MAX_BYTES = 16 * 2**20  # after decompression
MAX_REDIRECTS = 5
MAX_DEPTH = 5_000

# Any tag but those that need no end tag.
_NESTING = re.compile(
    r"(?i)<(/?)(?!(?:br|hr|img|meta|link|input|source|wbr|li|p|t[dhr]|d[dt]|option)\b)[a-z][^<>]*+(?<!/)>"
)

clock: Any = time  # tests put in one that does not wait
_last_request: dict[str, float] = {}  # per site, shared by all clients of this process


class Unreachable(ShitlibError):
    """The server failed or stayed silent, however often it was asked."""


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes = field(repr=False)

    @cached_property
    def text(self) -> str:
        header = Message()
        header["content-type"] = self.headers.get("content-type", "")
        labels = header.get_content_charset(), EncodingDetector.find_declared_encoding(self.body, True)
        named = [found.codec_info.name for label in labels if (found := webencodings.lookup(label or ""))]
        return decode(self.body, *named)

    def tree(self) -> LexborHTMLParser:
        """A new tree of the page. The parser's time grows with the square of the depth, hence the limit."""
        if self.text.count("<") > 2 * MAX_DEPTH:
            depths = accumulate(-1 if closes else 1 for closes in _NESTING.findall(self.text))
            if max(depths, default=0) > MAX_DEPTH:
                raise ShitlibError(f"{self.url} nests its elements deeper than the limit of {MAX_DEPTH:,}.")
        return LexborHTMLParser(self.text)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_html(self) -> bool:
        root = re.search(r"(?i)<(?:(html|head|body)|rss|feed|rdf:rdf)[\s>]", self.text[:4096])
        return bool(root and root[1] and self.text.lstrip().startswith("<"))

    @property
    def redirect(self) -> str | None:
        if self.status in (301, 302, 303, 307, 308) and "location" in self.headers:
            return resolve(self.url, self.headers["location"])
        return None


def address(url: str) -> str:
    """`url` as it will be sent, so that rules are checked against what is really requested."""
    with suppress(ValueError, requests.RequestException):
        if re.match("(?i)https?://", url.strip()):
            parts = urlsplit(str(requests.Request("GET", url.strip()).prepare().url))
            if parts.hostname and "@" not in parts.netloc and "\\" not in parts.netloc:
                host = parts.netloc.removesuffix(":443" if parts.scheme == "https" else ":80")
                return parts._replace(netloc=host, fragment="").geturl()
    raise ShitlibError(f"{url[:200]!r} is no web address of the form https://host/path.")


def resolve(base: str, link: str) -> str:
    """Where `link` leads from the page `base`; a malformed link stays as it is."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def path(url: str) -> str:
    """The path and query of an absolute address."""
    return url[len(origin(url)) :] or "/"


def same_host(home: str, url: str) -> bool:
    """A move from HTTP to HTTPS stays on the host. Another port does not."""
    return origin(url) in (origin(home), origin(home).replace("http:", "https:", 1))


def realm(url: str) -> str:
    """One of loopback, private and public. A site may only send us to addresses of its own realm."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        if host == "localhost":
            return "loopback"
        local = "." not in host or re.search(r"\.(localhost|local|internal|\d+|0x\w+)$", host)
        return "private" if local else "public"
    return "loopback" if number.is_loopback else "public" if number.is_global else "private"


def user_agent(contact: str | None) -> str:
    name = f"{AGENT}/{version('shitlib')}"
    if not contact:
        return name
    if not re.fullmatch(r"[^\r\n\0]{0,200}", contact) or not re.search(r"\S@\S|https?://\S", contact):
        raise ShitlibError(f"The contact must be an e-mail or web address on one line, not {contact[:80]!r}.")
    return f"{name} (+{quote(contact.strip(), safe=' @:/?=&+~<>,')})"


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even when told not to follow a redirect, requests would read its body, without a limit."""


class Client:
    """Asks `tries` times at most. The pause after a fault doubles, starting from `delay`."""

    def __init__(self, contact: str | None = None, delay: float = DELAY, tries: int = 3) -> None:
        self.delay, self.tries = delay, tries
        self.crawl_delays: dict[str, float] = {}
        self._session = _Session()
        self._session.headers.update({"User-Agent": user_agent(contact), "Accept-Encoding": "gzip"})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        limit: int | None = None,
        is_cut: Callable[[Response], bool] | None = None,
    ) -> Response:
        """One reply, with redirects left to the caller. With `limit`, the body is cropped to that size."""
        wait = 0.0
        for attempt in range(self.tries):
            self._pause(url, wait)
            wait = self.delay * 2**attempt
            try:
                response = self._send(url, headers, limit)
            except (OSError, urllib3.exceptions.HTTPError) as error:
                fault = _describe(error)
                continue
            finally:
                _last_request[origin(url)] = clock.monotonic()
            if response.status in (408, 429) or response.status >= 500:
                fault = f"it answered with status {response.status}"
                wait = max(wait, _retry_after(response))
                if wait > LONGEST_WAIT:
                    raise Unreachable(f"{origin(url)} asks us to wait {wait / 60:,.0f} minutes; try then.")
            elif response.ok and is_cut and is_cut(response):
                fault = "the reply was cut off before its closing tag"
            else:
                return response
        raise Unreachable(f"{url} could not be fetched: {fault}.")

    def _pause(self, url: str, wait: float) -> None:
        site = origin(url)
        least = self.delay if realm(url) == "loopback" else max(self.delay, DELAY)
        gap = max(wait, least, self.crawl_delays.get(site, 0.0))
        if gap > LONGEST_WAIT:
            raise Unreachable(f"{site} asks for {gap:,.0f} s between requests, which is too slow to crawl.")
        if site in _last_request and (left := _last_request[site] + gap - clock.monotonic()) > 0:
            clock.sleep(min(left, gap))

    def _send(self, url: str, headers: Mapping[str, str] | None, limit: int | None) -> Response:
        self._session.trust_env = realm(url) != "loopback"  # a proxy cannot reach our loopback
        started, body = clock.monotonic(), bytearray()
        with self._session.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply:
            while len(body) <= (limit or MAX_BYTES) and (part := reply.raw.read1(2**16, decode_content=True)):
                body += part
                if clock.monotonic() - started > DEADLINE:
                    raise TimeoutError
        if len(body) > MAX_BYTES:
            raise ShitlibError(f"{url} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        received = {name.lower(): value for name, value in reply.headers.items()}
        return Response(url, reply.status_code, received, bytes(body[:limit]))


def _describe(error: Exception) -> str:
    if isinstance(error, TimeoutError | requests.Timeout | urllib3.exceptions.TimeoutError):
        return "the server took too long"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection could be verified"
    return "the connection failed or was cut off"


def _retry_after(response: Response) -> float:
    value = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value)
    try:
        # The server's own clock is the better reference, where it tells the time.
        told = response.headers.get("date")
        now = parsedate_to_datetime(told).timestamp() if told else clock.time()
        return float(parsedate_to_datetime(value).timestamp() - now)
    except (ValueError, OverflowError):
        return 0.0
