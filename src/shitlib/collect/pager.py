"""From one page of a listing to the next, without looping and without stopping short."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from urllib.parse import parse_qsl, urlsplit

from shitlib.collect.pages import LayoutError, Page
from shitlib.collect.shelf import Shelf
from shitlib.collect.source import DAY, Listing
from shitlib.collect.visit import Visit, require_ok

MAX_PAGES = 100_000
# New releases push the list down, so the same rows can fill two pages. Three are no accident.
MAX_REPEATS = 2


class PagerError(LayoutError):
    """The pages do not follow one another as the source says."""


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
        now = dict(parse_qsl(parts.query)).get(name, "")
        number = (int(now) if re.fullmatch("[0-9]{1,9}", now) else self.paging.first) + self.paging.step
        others = [pair for pair in parts.query.split("&") if pair and name not in dict(parse_qsl(pair))]
        return parts._replace(query="&".join([*others, f"{name}={number}"])).geturl()

    def pages(self, listing: Listing, start: str | None = None) -> Iterator[Page]:
        """The pages with rows, from `start` or the first. The next is fetched only when it is asked for."""
        url = start or listing.url
        page = self._page(url, listing, may_be_missing=url != listing.url)
        visited, contents = {url}, Counter[int]()
        while page:
            contents[content := hash(tuple(page.keys))] += 1
            if contents[content] > MAX_REPEATS or len(visited) > MAX_PAGES:
                raise PagerError(f"The pager loops: {url} shows the same rows as earlier pages.")
            self._seen.update(map(hash, page.keys))
            yield page
            if linked := self.paging.next and page.link(self.paging.next):
                if linked in visited:
                    raise PagerError(f"The pager loops: {url} leads back to {linked}.")
                following = self._page(linked, listing)
                if not following:
                    raise PagerError(
                        f"{url} links to a next page, but {linked} has no rows; try again later."
                    )
                url, page = linked, following
            else:
                url, page = self._unlinked(page, listing)
            visited.add(url)

    def _unlinked(self, page: Page, listing: Listing) -> tuple[str, Page | None]:
        """Without a next link, count on if the source says so, and make sure that an end is the end."""
        short, onward = len(page) < self._longest, next(page.onward(), None)
        if self.paging.parameter and not self.paging.next:
            url = self._numbered(page.url)
            following = self._page(url, listing, may_be_missing=True)
            # Some sites answer any number past the end with the last page.
            if following and (following.keys != page.keys or not short or onward):
                return url, following
        elif self.paging.parameter and not short and not onward:
            beyond = self._page(self._numbered(page.url), listing, may_be_missing=True)
            # If new releases have pushed rows of this page onto a further one, the end has merely moved.
            if beyond and set(beyond.keys) & set(page.keys) and beyond.keys != page.keys:
                return beyond.url, beyond
            if beyond and not self._seen.issuperset(map(hash, beyond.keys)):
                onward = beyond.url
        if onward:
            raise PagerError(
                f"The paging has changed: by [paging], the list ends at {page.url}, yet there is {onward}."
            )
        return page.url, None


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
