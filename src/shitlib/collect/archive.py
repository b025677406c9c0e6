"""Crawl an archive window by window, oldest first, and fetch only what earlier runs have not."""

import hashlib
from dataclasses import asdict, dataclass, field
from datetime import date

from tqdm import tqdm

from shitlib import web
from shitlib.collect.pager import Loop, Pager, direction
from shitlib.collect.pages import LayoutError, Page
from shitlib.collect.shelf import Shelf
from shitlib.collect.source import DAY, Listing, today
from shitlib.collect.visit import Visit

GRACE = 2 * DAY  # a window is final once it has been read this long after its last day
LANDMARKS = 20


def _marks(page: Page) -> list[str]:
    return [hashlib.sha256(key.encode()).hexdigest()[:12] for key in page.keys]


@dataclass
class Bookmark:
    """All rows from those in `top` down to the page `last` are stored, without a gap."""

    top: list[str] = field(default_factory=list)
    last: str = ""
    direction: int = 0
    reached: str = ""  # the day that the page `last` has got to
    ended: bool = False
    final: bool = False

    def advance(self, page: Page) -> None:
        if page.published.empty:
            return
        # Quartiles, as one pinned or misdated row must not end the crawl.
        early, late = (f"{moment:%Y-%m-%d}" for moment in page.published.quantile([0.25, 0.75]))
        if not self.direction:
            # Some lists put the newest day first but run forwards within it, so rising needs two pages.
            inside, across = direction(page), self.reached and (late > self.reached) - (late < self.reached)
            self.direction = -1 if -1 in (inside, across) else int(inside == across == 1)
        self.reached = early if self.direction > 0 else late


class Crawl:
    def __init__(self, visit: Visit, shelf: Shelf, since: date | None, until: date | None) -> None:
        self.source, self.shelf, self.since, self.until = visit.source, shelf, since, until
        self.pager = Pager(visit, shelf)
        # Bookmarks mean nothing without the pages, should someone have deleted those.
        known = shelf.recall("progress") if shelf.paths() else {}
        self.bookmarks = {path: Bookmark(**values) for path, values in known.items()}
        self._rows = 0

    def run(self) -> None:
        listings = [
            each for each in self.source.listings(self.since, self.until, today()) if self._open(each)
        ]
        total, unit = (len(listings), "window") if self.source.windows else (None, "page")
        # A practice crawl, which has no delay, is over in moments.
        quiet = not self.source.delay
        with tqdm(
            None, self.source.name, total, unit=unit, delay=3, smoothing=0, miniters=0, disable=quiet
        ) as self._bar:
            for listing in listings:
                self._crawl(listing)
                self._bar.update(1 if self.source.windows else 0)

    def _open(self, listing: Listing) -> bool:
        known = (self.bookmarks.get(web.path(each.url)) for each in (listing, listing.within) if each)
        return not any(mark and mark.final for mark in known)

    def _save(self, listing: Listing, mark: Bookmark) -> None:
        self.bookmarks[web.path(listing.url)] = mark
        self.shelf.remember("progress", {path: vars(known) for path, known in self.bookmarks.items()})

    def _count(self, page: Page) -> None:
        self._rows += len(page)
        self._bar.set_postfix_str(f"{self._rows:,} rows", refresh=False)
        self._bar.update(0 if self.source.windows else 1)

    def _crawl(self, listing: Listing) -> None:
        began = today()
        mark = Bookmark(**asdict(self.bookmarks.get(web.path(listing.url), Bookmark())))
        try:
            if mark.top:
                self._catch_up(listing, mark)
            # Only a list that runs newest first is sure to have nothing new at its end.
            unread = not (mark.ended and mark.direction < 0) and not self._past_bounds(mark)
            if unread and self._go_on(listing, mark):
                self._catch_up(listing, mark)
        except Loop:
            self._save(listing, Bookmark())  # it points into the loop
            raise
        if mark.ended and listing.last and began > listing.last + GRACE:
            mark = Bookmark(ended=True, final=True)
        self._save(listing, mark)

    def _past_bounds(self, mark: Bookmark) -> bool:
        if mark.direction < 0:
            return bool(self.since and "" < mark.reached < self.since.isoformat())
        return bool(mark.direction > 0 and self.until and mark.reached > self.until.isoformat())

    def _catch_up(self, listing: Listing, mark: Bookmark) -> None:
        """Read from the first page until most of its former rows have passed; a pinned row is not enough."""
        top, met = None, set[str]()
        for page in self.pager.pages(listing):
            self._count(page)
            marks = _marks(page)
            top = top or marks[:LANDMARKS]
            met.update(set(marks) & set(mark.top))
            if len(met) > len(mark.top) / 2:
                break
        if top is None:
            raise LayoutError(f"{listing.url} had rows and is now empty; its layout may have changed.")
        mark.top = top
        self._save(listing, mark)

    def _go_on(self, listing: Listing, mark: Bookmark) -> bool:
        """Read on from the bookmark's page, which may have changed. True if the list moved meanwhile."""
        seen, moved = set[str](), False
        start = web.origin(listing.url) + mark.last if mark.last else None
        for page in self.pager.pages(listing, start):
            self._count(page)
            moved |= not seen.isdisjoint(page.keys)
            seen.update(page.keys)
            mark.top = mark.top or _marks(page)[:LANDMARKS]
            mark.last, mark.ended = web.path(page.url), False
            mark.advance(page)
            self._save(listing, mark)
            if self._past_bounds(mark):
                return moved
        if start and not seen:  # the list has shrunk, and the bookmark's page is gone
            mark.last = ""
            return self._go_on(listing, mark)
        mark.ended = True
        return moved
