"""One page's revisions, compared in order. A change is held back until no revert is likely to undo it."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from shitlib.corrections import comparing, judging
from shitlib.corrections.dumps import Page, Revision

WINDOW = 100  # revisions within which a revert is recognised
MOST_CHANGES = 2_000  # sentences looked at in one revision
_REMEMBERED = 100_000  # pairs of one page
_REVERT = re.compile(
    r"revert|\brvv?\b|\bundid\b|\bundo\b|rollback|rolled back|vandal|rückgängig|zurückgesetzt|"
    r"zurück ?gerollt|wiederhergestellt|verworfen|révoca|annulation|deshecha|annullat|ongedaan",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Change:
    """`verdict` is one of `judging.KINDS` or `judging.REASONS`."""

    page: Page
    revision: int
    before: str
    after: str
    verdict: str


class History:
    """`tally` counts what became of the revisions."""

    def __init__(self, page: Page, tally: Counter[str]) -> None:
        self.page, self._tally = page, tally
        self._recent: deque[tuple[int, list[Change]]] = deque()  # a hash of each text, and what it changed
        self._pending: dict[tuple[str, str], Change] = {}
        self._yielded: set[int] = set()
        self._text, self._timestamp = "", ""
        self._lines: dict[str, None] = {}

    def add(self, revision: Revision) -> Iterator[Change]:
        """Take the next revision, and give the changes that are now settled."""
        if (text := revision.text) is None:
            self._tally["without text" if revision.page.is_article else "other namespaces"] += 1
            return
        if text == self._text and self._recent:
            self._tally["unchanged"] += 1
            return
        fingerprint, lines = hash(text), comparing.lines(text)
        earlier = [known for known, _ in self._recent]
        changes = []
        if not earlier:
            self._tally["first of a page"] += 1
        elif revision.timestamp and revision.timestamp < self._timestamp:
            # Imported or merged history: comparing would read a correction backwards.
            self._tally["out of order"] += 1
        elif fingerprint in earlier:
            self._tally["reverts"] += 1
            for _, undone in list(self._recent)[len(earlier) - earlier[::-1].index(fingerprint) :]:
                for change in undone:
                    change.verdict = "reverted"
        else:
            changes = self._compare(revision, text, lines)
        self._recent.append((fingerprint, changes))
        self._text, self._timestamp, self._lines = text, revision.timestamp, lines
        if len(self._recent) > WINDOW:
            yield from self._settle()

    def close(self) -> Iterator[Change]:
        while self._recent:
            yield from self._settle()

    def _compare(self, revision: Revision, text: str, lines: dict[str, None]) -> list[Change]:
        is_revert = bool(_REVERT.search(judging.summary(revision.comment)))
        self._tally["reverts" if is_revert else "compared"] += 1
        edit = judging.Edit(self.page.site.language, revision.comment, text)
        changes = []
        for old, new in islice(comparing.changes(self._lines, lines), MOST_CHANGES):
            # Someone may undo a change by hand, amid other edits.
            if undone := self._pending.get((new.text, old.text)):
                undone.verdict = "reverted"
            verdict = "reverted" if is_revert or undone else judging.judge(old, new, edit)
            changes.append(Change(self.page, revision.id, old.text, new.text, verdict))
        if is_revert and any(change.verdict in judging.KINDS for change in self._pending.values()):
            removed = comparing.sentences_in([line for line in self._lines if line not in lines])
            added = comparing.sentences_in([line for line in lines if line not in self._lines])
            for change in self._pending.values():
                if change.after in removed and change.after not in added:
                    change.verdict = "reverted"
        if (kept := [c for c in changes if c.verdict in judging.KINDS]) and self._is_abusive(lines):
            for change in kept:
                change.verdict = "vandalism"
        self._pending.update(((change.before, change.after), change) for change in changes)
        return changes

    def _is_abusive(self, lines: dict[str, None]) -> bool:
        def abuse(own: dict[str, None], other: dict[str, None]) -> int:
            return sum(len(judging.ABUSE.findall(line)) for line in own if line not in other)

        return abuse(lines, self._lines) > abuse(self._lines, lines)

    def _settle(self) -> Iterator[Change]:
        for change in self._recent.popleft()[1]:
            pair = change.before, change.after
            if self._pending.get(pair) is change:
                del self._pending[pair]
            if change.verdict in judging.KINDS:
                if hash(pair) in self._yielded:
                    change.verdict = "repeated"
                elif len(self._yielded) < _REMEMBERED:
                    self._yielded.add(hash(pair))
            yield change
