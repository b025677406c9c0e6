"""From one page of a listing to the next, without looping and without stopping short."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from urllib.parse import parse_qsl, urlsplit

from shitlib.collect.pages import Blocked, LayoutError, Page
from shitlib.collect.shelf import Shelf
from shitlib.collect.source import DAY, Listing, today
from shitlib.collect.visit import Visit, require_ok

MAX_PAGES = 100_000
# New releases push the list down, so the same rows can fill two pages. Three are no accident.
MAX_REPEATS = 2
_COUNTER = re.compile(r"(?i)(?!.*(size|count))(page.*|seite|offset|p)")


class Loop(LayoutError):
    """The pages lead round in a circle."""


class Pager:
    def __init__(self, visit: Visit, shelf: Shelf | None = None) -> None:
        assert visit.source.selectors
        self.visit, self.shelf = visit, shelf
        self.selectors, self.paging = visit.source.selectors, visit.source.paging
        self._longest = 0
        self._seen: set[int] = set()

    def _page(self, url: str, listing: Listing, may_be_missing: bool = False) -> Page | None:
        reply = self.visit.fetch(url)
        if may_be_missing and reply.status in (404, 410):
            return None
        with self.shelf.receiving(reply, self.visit.verdict.may_train) if self.shelf else nullcontext():
            require_ok(reply)
            page = Page(reply, self.selectors, self.visit.source.base)
            page.check()
            page.check_dates()
            _check_window(page, listing.within or listing)
        self._longest = max(self._longest, len(page))
        return page

    def _numbered(self, url: str) -> str:
        """The address with the next page number."""
        name, parts = str(self.paging.parameter), urlsplit(url)
        number = _number(dict(parse_qsl(parts.query)).get(name), self.paging.first) + self.paging.step
        others = [pair for pair in parts.query.split("&") if pair and name not in dict(parse_qsl(pair))]
        return parts._replace(query="&".join([*others, f"{name}={number}"])).geturl()

    def pages(self, listing: Listing, start: str | None = None) -> Iterator[Page]:
        """The pages with rows, from `start` or the first. The next is fetched only when it is asked for."""
        url = start or listing.url
        # A bookmark's page may be gone, and that of a window that has just begun may not exist yet.
        young = listing.first is not None and today() - listing.first < 3 * DAY
        page = self._page(url, listing, may_be_missing=url != listing.url or young)
        visited, contents = {url}, Counter[int]()
        while page:
            contents[content := hash(tuple(page.keys))] += 1
            if contents[content] > MAX_REPEATS or len(visited) > MAX_PAGES:
                raise Loop(f"The pager loops: {url} shows the same rows as earlier pages.")
            self._seen.update(map(hash, page.keys))
            yield page
            if linked := self.paging.next and page.link(self.paging.next):
                if linked in visited:
                    raise Loop(f"The pager loops: {url} leads back to {linked}.")
                following = self._page(linked, listing)
                if not following:
                    raise LayoutError(
                        f"{url} links to a next page, but {linked} has no rows; try again later."
                    )
                url, page = linked, following
            else:
                page = self._unlinked(page, listing)
                url = page.url if page else url
            visited.add(url)

    def _unlinked(self, page: Page, listing: Listing) -> Page | None:
        """Without a next link, count on if the source says so, and make sure that an end is the end."""
        onward, short = self.onward(page, listing), len(page) < self._longest
        if self.paging.parameter and not self.paging.next:
            pager_shown = any(f"{self.paging.parameter}=" in link for link, _ in page.links())
            looks_last = not onward and (short or pager_shown)
            beyond = self._beyond(page, listing, looks_last)
            # Some sites answer any number past the end with the last page.
            if beyond and not (looks_last and beyond.keys == page.keys):
                return beyond
        elif self.paging.parameter and not short and not onward:
            beyond = self._beyond(page, listing, looks_last=True)
            if beyond and beyond.keys != page.keys and set(beyond.keys) & set(page.keys):
                return beyond  # new releases have just pushed the end onto a further page
            if beyond and not self._seen.issuperset(map(hash, beyond.keys)):
                onward = beyond.url
        if onward and (self.paging.next or self.paging.parameter):
            raise LayoutError(
                f"The paging has changed: by [paging], the list ends at {page.url}, yet there is {onward}."
            )
        if onward:
            warnings.warn(f"The source has no [paging], so {onward} is not read.", stacklevel=2)
        return None

    def _beyond(self, page: Page, listing: Listing, looks_last: bool) -> Page | None:
        """The page with the next number. Past a page that looks like the last, it need not be a listing."""
        try:
            return self._page(self._numbered(page.url), listing, may_be_missing=True)
        except LayoutError as error:
            if not looks_last or isinstance(error, Blocked):
                raise
            return None

    def onward(self, page: Page, listing: Listing) -> str | None:
        """A link that looks like a later page of this listing, whatever the source's selectors say."""
        start, here = urlsplit(listing.url), urlsplit(page.url)
        filters = {pair for pair in parse_qsl(start.query) if not _COUNTER.fullmatch(pair[0])}
        numbers = {self.paging.parameter: str(self.paging.first)} | dict(parse_qsl(here.query))
        for link, marked in page.links():
            there = urlsplit(link)
            pairs = parse_qsl(there.query)
            if not there.path.startswith(start.path) or not filters <= set(pairs):
                continue
            counters = ((n, v) for n, v in pairs if n == self.paging.parameter or _COUNTER.fullmatch(n))
            later = any(_number(value, 0) > _number(numbers.get(name), 1) for name, value in counters)
            if marked or (later and there.path == here.path):
                return link
        return None


def _number(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch("[0-9]{1,9}", value) else default


def direction(page: Page) -> int:
    """1 if the page runs oldest first, -1 if newest first, 0 if it does not show. A pinned row has no say."""
    steps = page.published.astype("int64").diff().dropna()
    rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
    return 1 if rising > falling + 1 else -1 if falling > rising + 1 else 0


def _check_window(page: Page, window: Listing) -> None:
    if window.first and window.last and len(page.published) > 2:
        days = page.published.dt.date
        if days.between(window.first - DAY, window.last + DAY).mean() < 0.5:
            raise LayoutError(
                f"The site ignores the date window: {page.url} should list {window.first} to {window.last}, "
                f"but shows {days.min()} to {days.max()}."
            )
