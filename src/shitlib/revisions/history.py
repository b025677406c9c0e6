"""The versions that an item went through, told apart from titles that pages merely show side by side."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import ratio

from shitlib.revisions.furniture import uncut

# Two texts that take turns this often are both on display, as in a test of which is clicked more.
_TURNS = 4

Sighting = tuple[int, int, str]  # page, time, text


class Version(NamedTuple):
    text: str
    since: int  # microseconds


def histories(rows: pd.DataFrame, column: str, clean: Callable[[str], str]) -> dict[int, list[Version]]:
    """For each item of `items.identify` whose `column` changed, its versions in order."""
    codes, distinct = pd.factorize(rows[column])
    seen = pd.DataFrame({"item": rows["item"], "code": codes})[codes >= 0].drop_duplicates()
    seen = seen[seen["item"].duplicated(keep=False)].sort_values("item", kind="stable")
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    for item, code, raw in zip(seen["item"], seen["code"], distinct[seen["code"]].tolist(), strict=True):
        if cleaned := clean(raw):
            texts[item][code] = cleaned
    texts = {item: dict(zip(own, uncut(list(own.values())), strict=True)) for item, own in texts.items()}
    varied = [item for item, own in texts.items() if len(set(own.values())) > 1]

    some = np.flatnonzero(rows["item"].isin(varied))
    some = some[np.lexsort((rows["page"].iloc[some], rows["item"].iloc[some]))]
    columns = (rows["item"], rows["page"], rows["time"].dt.as_unit("us").astype("int64"), codes)
    found = {}
    for item, own in groupby(
        zip(*(np.asarray(c)[some].tolist() for c in columns), strict=True), itemgetter(0)
    ):
        spelled = texts[item]
        versions = _versions([(page, time, spelled[code]) for _, page, time, code in own if code in spelled])
        if len(versions) > 1:
            found[item] = versions
    return found


def _versions(sightings: list[Sighting]) -> list[Version]:
    """The longest chain of replacements, which may pass from one page to another."""
    shown: dict[str, list[int]] = defaultdict(list)
    for _, time, text in sorted(sightings, key=itemgetter(1)):
        shown[text].append(time)
    chains = {text: [Version(text, times[0])] for text, times in shown.items()}
    pages = groupby(sightings, itemgetter(0))
    for time, old, new in sorted({change for _, page in pages for change in _replacements(page, shown)}):
        if len(chains[old]) >= len(chains[new]):
            chains[new] = [*chains[old], Version(new, time)]
    return max(chains.values(), key=lambda chain: (len(chain), len(shown[chain[-1].text])))


def _replacements(page: Iterator[Sighting], shown: dict[str, list[int]]) -> list[tuple[int, str, str]]:
    """When a text left one page and another took its place, unless that was on display all along."""
    found = []
    side_by_side: set[frozenset[str]] = set()
    since: dict[str, int] = {}
    before = 0
    for time, poll in groupby(page, itemgetter(1)):
        now = {text for _, _, text in poll}
        if now != since.keys():
            gone = sorted(since.keys() - now)
            for new in sorted(now - since.keys()) if gone else ():
                old = max(gone, key=lambda text: ratio(text, new))
                found.append((time, old, new))
                if shown[new][bisect_left(shown[new], since[old])] <= before:
                    side_by_side.add(frozenset((old, new)))
            since = {text: since.get(text, time) for text in now}
        before = time
    turns = Counter(frozenset(change[1:]) for change in found)
    side_by_side.update(pair for pair, count in turns.items() if count >= _TURNS)
    return [change for change in found if frozenset(change[1:]) not in side_by_side]
