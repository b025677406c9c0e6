"""The sentences that changed a little between two revisions.

Lines are compared first, so that markup is stripped only from the few that differ.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from shitlib.corrections import sentences, wikitext

SIMILAR = 80  # per cent of the characters
LONGEST = 1_000  # characters of a sentence
_NEIGHBOURS = 100  # sentences on either side among which a counterpart is sought


class Sentence(NamedTuple):
    text: str
    labels: list[str]
    fragment: bool


def lines(text: str) -> dict[str, None]:
    """A revision's distinct lines, in order."""
    return dict.fromkeys(wikitext.visible(text).split("\n"))


def changes(old: dict[str, None], new: dict[str, None]) -> Iterator[tuple[Sentence, Sentence]]:
    """Each sentence that went, with the most similar one that came."""
    gone = [line for line in old if line not in new]
    come = [line for line in new if line not in old] if gone else []
    if not come or not (before := sentences_in(gone)):
        return
    after = sentences_in(come)
    lost = [sentence for text, sentence in before.items() if text not in after]
    found: list[str | None] = [text for text in after if text not in before]
    for at, sentence in enumerate(lost):
        first = max(at * len(found) // len(lost) - _NEIGHBOURS, 0)
        near = found[first : first + 2 * _NEIGHBOURS]
        if best := process.extractOne(sentence.text, near, scorer=fuzz.ratio, score_cutoff=SIMILAR):
            found[first + best[2]] = None
            yield sentence, after[str(best[0])]


def sentences_in(changed: list[str]) -> dict[str, Sentence]:
    found = {}
    for line in changed:
        if line.count(" ") >= 2:
            paragraphs, labels, fragment = wikitext.prose(line)
            for paragraph in paragraphs:
                for text in sentences.split(paragraph) if paragraph.count(" ") >= 2 else ():
                    if len(text) <= LONGEST and text.count(" ") >= 2:
                        found[text] = Sentence(text, labels, fragment)
    return found
