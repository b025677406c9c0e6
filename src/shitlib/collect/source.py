"""What to collect and from where: a built-in name, a source file, or the address of a feed."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pandas as pd
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from shitlib import web
from shitlib.corpus.table import TIME_ZONE, parse_dates
from shitlib.decoding import decode, lines
from shitlib.errors import ShitlibError

BUILT_IN = Path(__file__).with_name("sources")
FORMAT = 1
MAX_BYTES = 2**16
DAY = timedelta(days=1)
_PLACEHOLDER = re.compile(r"\{(first|last|after)(?::([^{}]*))?\}")
_PERIODS = {"day": "D", "week": "W", "month": "M", "year": "Y"}


def today() -> date:
    return datetime.fromtimestamp(web.clock.time(), ZoneInfo(TIME_ZONE)).date()


def day(value: Any, end: bool = False) -> date | None:
    """A day in any usual spelling. A bare month or year stands for its first day, or with `end` its last."""
    if value is None or value == "":
        return None
    moment = parse_dates([str(value)]).iloc[0]
    if pd.isna(moment):
        raise ShitlibError(f"{str(value)[:40]!r} is no date; write it like 2026-01-31 or 31.01.2026.")
    if end and re.fullmatch(r"\d{4}(-\d\d)?", str(value).strip()):
        return pd.Period(str(value).strip()).end_time.date()
    return date(moment.year, moment.month, moment.day)


def split_selector(selector: str) -> tuple[str, str | None]:
    """`a.title@href` is an element and its attribute; `@id` alone means the row's own."""
    found = re.fullmatch(r"(?s)(.*)@([\w:-]+)\s*", selector)
    return (found[1].strip(), found[2].lower()) if found else (selector, None)


def _valid(selector: str) -> str:
    element, attribute = split_selector(selector)
    try:
        if element or not attribute:
            LexborHTMLParser("").css(element)
    except SelectolaxError:
        raise ValueError(f"{selector!r} is no CSS selector") from None
    return selector


def _element(selector: str) -> str:
    if split_selector(selector)[1]:
        raise ValueError(f"{selector!r} must select an element, without an @attribute")
    return _valid(selector)


Selector = Annotated[str, AfterValidator(_valid)]
Element = Annotated[str, AfterValidator(_element)]
Day = Annotated[date, BeforeValidator(day)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Selectors(_Section):
    row: Element
    headline: Selector
    url: Selector | None = None
    published: Selector | None = None
    teaser: Selector | None = None
    category: Selector | None = None
    place: Selector | None = None
    id: Selector | None = None
    listing: Element | None = None
    ignore: Element | None = None
    date_format: str | None = None
    closing_tag: bool = True
    keep_spaces: bool = False


class Paging(_Section):
    next: Selector | None = None
    parameter: str | None = None
    first: int = 1
    step: int = Field(default=1, gt=0)


class Windows(_Section):
    size: Annotated[Literal["day", "week", "month", "year"], BeforeValidator(lambda size: str(size).lower())]
    first: Day
    last: Day | None = None


@dataclass(frozen=True)
class Listing:
    """A list of pages: the whole archive, or the part of it between two days."""

    url: str
    first: date | None = None
    last: date | None = None
    within: "Listing | None" = None  # the whole window, if `since` or `until` cut this one short


class Source(_Section):
    """An archive if it has `selectors`, and otherwise a feed."""

    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=200)
    url: str
    terms: str = ""
    credit: str = ""
    research: bool = False
    base: Annotated[str, AfterValidator(web.address)] | None = None
    delay: float = Field(default=web.DELAY, ge=0, le=web.LONGEST_WAIT)
    selectors: Selectors | None = None
    paging: Paging = Paging()
    windows: Windows | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if re.search("[{}]", _PLACEHOLDER.sub("", self.url)):
            raise ValueError("the url knows only the placeholders {first}, {last} and {after}")
        if bool(self.windows) != bool(_PLACEHOLDER.search(self.url)):
            raise ValueError("[windows] and a {first} placeholder in the url need each other")
        if not self.selectors and (self.windows or self.paging != Paging()):
            raise ValueError("an archive needs [selectors]")
        if web.realm(self.home) != "loopback" and self.delay < web.DELAY:
            raise ValueError("a delay under one second is for loopback only")
        return self

    def _listing(self, first: date, last: date, within: Listing | None = None) -> Listing:
        days = {"first": first, "last": last, "after": last + DAY}
        url = _PLACEHOLDER.sub(lambda found: days[found[1]].strftime(found[2] or "%Y-%m-%d"), self.url)
        return Listing(web.address(url), first, last, within)

    @property
    def home(self) -> str:
        """The first address of the source."""
        start = self.windows.first if self.windows else date(2000, 1, 1)
        return self._listing(start, start).url

    @property
    def label(self) -> str:
        """The name of its folder. A copied file with another address gets another; another port does not."""
        place = f"{self.name} {urlsplit(self.home).hostname}{web.path(self.url)}"
        words = re.sub(r"[^a-z0-9]+", "-", self.name.lower())[:60].strip("-")
        return f"{words or 'source'}-{hashlib.sha256(place.encode()).hexdigest()[:8]}"

    def is_reachable_by(self, contact: str | None) -> bool:
        """Only on loopback may we collect without saying who we are."""
        return bool(contact) or web.realm(self.home) == "loopback"

    def listings(self, since: date | None, until: date | None, today: date) -> list[Listing]:
        """The date windows that touch the period, oldest first."""
        if not self.windows:
            return [Listing(self.home)]
        since, until = since or date.min, until or date.max
        start, stop = max(since, self.windows.first), min(until, self.windows.last or today)
        if start > stop:
            return []
        periods = pd.period_range(start, stop, freq=_PERIODS[self.windows.size])
        wholes = [self._listing(period.start_time.date(), period.end_time.date()) for period in periods]
        parts = [self._listing(max(w.first or since, since), min(w.last or until, until), w) for w in wholes]
        return [whole if part.url == whole.url else part for whole, part in zip(wholes, parts, strict=True)]

    def attribution(self, years: Iterable[int] = ()) -> str:
        """The credit and terms in one line. The span of `years` fills the credit's `{year}`."""
        known = sorted(set(years))
        span = "–".join(map(str, dict.fromkeys(known[:1] + known[-1:]))) or "year of publication"
        credit = self.credit.replace("{year}", span).rstrip(". ")
        terms = self.terms or "None recorded; whoever collected the rows answers for them."
        return f"{self.name}. " + (credit and f"Credit: {credit}. ") + f"Terms: {terms}"


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def build(values: dict[str, Any], where: str) -> Source:
    try:
        return Source(**values)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        key = ".".join(map(str, fault["loc"]))
        said = {"missing": "is missing", "extra_forbidden": "is no known key"}.get(fault["type"])
        why = f"{key} {said}" if said else (key and f"{key}: ") + fault["msg"].removeprefix("Value error, ")
        raise ShitlibError(f"In {where}, {why.rstrip('.')}.") from None


def load(source: "str | Path | Source") -> Source:
    if isinstance(source, Source):
        return source
    given = str(source).strip()
    if "://" in given:
        url = web.address(given)
        # The query may hold a subscriber's token, and names are published.
        name = url.partition("://")[2].partition("?")[0].removeprefix("www.").rstrip("/")
        return build({"name": name[:200], "url": url}, "the feed's address")
    path = built_in().get(given.lower()) or Path(given).expanduser()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError:
        raise ShitlibError(
            f"{given[:200]!r} is no source file, no feed address and none of {', '.join(built_in())}."
        ) from None
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1024} KB")
        # Text copied from a web page brings no-break spaces along.
        values = tomllib.loads("\n".join(lines(decode(content))).replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        raise ShitlibError(f"{path} is no source file in TOML: {error}.") from None
    if str(values.pop("format", FORMAT)) != str(FORMAT):
        raise ShitlibError(f"{path} was written for a newer shitlib; upgrade to use it.")
    return build({"name": path.stem, **values}, str(path))
