"""Evidence, and the verdict that follows from it: the strictest signal wins."""

from collections.abc import Iterable
from dataclasses import dataclass

# What a signal forbids. Training feeds the text to an AI, so a ban on input bans training too.
NOTHING: frozenset[str] = frozenset()
FETCH = frozenset({"fetch"})
TRAIN = frozenset({"train"})
INPUT = frozenset({"input"})
ANY_AI = TRAIN | INPUT

LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Evidence:
    signal: str
    where: str
    quote: str
    forbids: frozenset[str] = TRAIN

    def __str__(self) -> str:
        # The words are a stranger's, and must not steer the terminal that shows them.
        words = "".join(c for c in " ".join(self.quote.split()) if c.isprintable())
        words = words if len(words) <= LONGEST_QUOTE else words[: LONGEST_QUOTE - 1] + "…"
        return f"{self.signal} ({self.where}): {words}"


@dataclass(frozen=True)
class Verdict:
    """What may not be fetched may not be used either, so `may_fetch` false settles all three answers."""

    url: str
    evidence: tuple[Evidence, ...] = ()
    crawl_delay: float | None = None

    def plus(self, evidence: Iterable[Evidence]) -> "Verdict":
        return Verdict(self.url, tuple(dict.fromkeys([*self.evidence, *evidence])), self.crawl_delay)

    def against(self, use: str) -> list[Evidence]:
        """The evidence that forbids "fetch", "train" or "input"."""
        return [found for found in self.evidence if use in found.forbids]

    @property
    def reserved(self) -> bool:
        """Whether a signal reserves AI training, as opposed to merely barring crawlers."""
        return bool(self.against("train"))

    @property
    def may_fetch(self) -> bool:
        return not self.against("fetch")

    @property
    def may_train(self) -> bool:
        return self.may_fetch and not self.reserved

    @property
    def may_input(self) -> bool:
        return self.may_fetch and not self.against("input")

    @property
    def reasons(self) -> list[str]:
        """The quoted evidence behind each no."""
        return [str(found) for found in self.evidence if found.forbids]

    @property
    def remarks(self) -> list[str]:
        """What was seen and forbids nothing."""
        return [str(found) for found in self.evidence if not found.forbids]

    def __str__(self) -> str:
        answers = {"fetch": self.may_fetch, "train": self.may_train, "feed to an AI": self.may_input}
        lines = [
            self.url,
            *(f"  may {use + ':':<15}{'yes' if yes else 'no'}" for use, yes in answers.items()),
        ]
        if self.crawl_delay:
            lines.append(f"  Crawl-delay:       {self.crawl_delay:g} s")
        for title, entries in (("Evidence", self.reasons), ("Also seen", self.remarks)):
            lines += [f"{title}:", *(f"  - {entry}" for entry in entries)] if entries else []
        if not self.reasons:
            lines.append("No machine-readable reservation was found.")
        return "\n".join([*lines, "The site's terms of use apply as well. This is no legal advice."])
