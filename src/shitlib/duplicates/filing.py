"""The date rules at work: each title joins the latest group that it fits, or opens one."""

import math
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from shitlib import text
from shitlib.duplicates.search import Prefixes
from shitlib.duplicates.shingles import Shingles

# A newcomer is compared with this many of a group's wordings; with all, a stock phrase would take hours.
WITNESSES = 5


@dataclass(slots=True)
class _Group:
    number: int
    wordings: list[int]
    earliest: float = math.inf
    latest: float = -math.inf
    days: dict[int, float] = field(default_factory=dict)


class Desk:
    """Takes each component's titles in order of time, and files each with the latest group that it fits.

    Groups are indexed by the early trigrams of their first title, as `search` does for all titles.
    """

    def __init__(
        self, shingles: Shingles, early: Prefixes, varied: NDArray[np.bool_], threshold: float, window: float
    ) -> None:
        self.threshold, self.window = threshold, window
        # Of two entries that meet, one must reach its own size. So a trigram's even shelf holds all, and
        # its odd shelf only those that do; each entry searches the shelf that its own key does not name.
        early = early.take(np.flatnonzero(varied[early.wording]))
        early = early.take(np.argsort(early.wording, kind="stable"))
        self.keys = (2 * early.trigram + (early.reach >= early.size)).data
        self.key_offsets = text.offsets(np.bincount(early.wording, minlength=len(varied))).data
        self.shared, self.offsets, self.sizes = (
            shingles.shared.data,
            shingles.offsets.data,
            shingles.sizes.data,
        )
        self.component = -1
        self.shelves: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
        self.groups: list[_Group] = []
        self.given: dict[int, _Group] = {}

    def file(
        self, component: int, number: int, given: bool, wording: int, time: float, outlet: int, day: float
    ) -> int:
        """The number of the title's group: `number` if that is `given`, or if no other fits."""
        if component != self.component:
            self.component, self.shelves, self.groups, self.given = component, defaultdict(list), [], {}
        keys = self.keys[self.key_offsets[wording] : self.key_offsets[wording + 1]].tolist()
        dated = time == time
        found = self.given.get(number) if given else self._latest_fit(keys, wording, time, outlet, day)
        if found is None:
            found = _Group(number, [wording])
            for key in keys + [key - 1 for key in keys if key & 1] or [~wording]:
                insort(self.shelves[key], (time if dated else math.inf, len(self.groups)))
            self.groups.append(found)
            if given:
                self.given[number] = found
        elif len(found.wordings) < WITNESSES and wording not in found.wordings:
            found.wordings.append(wording)
        if dated:
            found.earliest, found.latest = min(found.earliest, time), max(found.latest, time)
            found.days[outlet] = day
        return found.number

    def _latest_fit(
        self, keys: list[int], wording: int, time: float, outlet: int, day: float
    ) -> _Group | None:
        # Every comparison with a missing time is false, so no date rule holds an undated title back.
        best, since, until = (-math.inf, -1), time - self.window, time + self.window
        for key in [key ^ 1 for key in keys] or [~wording]:
            for entry in reversed(self.shelves.get(key, ())):
                if entry <= best or entry[0] < since:
                    break
                found = self.groups[entry[1]]
                if (
                    found.earliest < since
                    or found.latest > until
                    or abs(found.days.get(outlet, day) - day) > 0
                ):
                    continue
                if self._resembles(wording, found.wordings):
                    best = entry
                    break
        return self.groups[best[1]] if best[1] >= 0 else None

    def _resembles(self, wording: int, others: list[int]) -> bool:
        if wording in others:
            return True
        shared, offsets, sizes = self.shared, self.offsets, self.sizes
        own = set(shared[offsets[wording] : offsets[wording + 1]])
        for other in others:
            common = len(own.intersection(shared[offsets[other] : offsets[other + 1]]))
            if common / (sizes[wording] + sizes[other] - common) < self.threshold:
                return False
        return True
