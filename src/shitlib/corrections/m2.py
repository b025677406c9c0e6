"""M2, the format of annotated learner text: each tokenised sentence with every annotator's edits."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from shitlib import decoding
from shitlib.corrections import unpacking
from shitlib.errors import ShitlibError, naming

_EDIT = re.compile(r"A (-?\d{1,9}) (-?\d{1,9})\|\|\|([^|]*)\|\|\|(.*)\|\|\|[^|]+\|\|\|[^|]*\|\|\|(\d{1,9})")
_NOTHING = "-NONE-"


class Edit(NamedTuple):
    """Any of `corrections` may replace `tokens[start:end]`; an empty one deletes them."""

    start: int
    end: int
    kind: str
    corrections: tuple[str, ...]


class Sentence(NamedTuple):
    """`edits` has at least one annotator; one who found nothing has an empty list."""

    tokens: tuple[str, ...]
    edits: dict[int, list[Edit]]

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    def corrected(self, annotator: int | None = None) -> str:
        """The sentence after one annotator's edits, by default the first one's."""
        edits = self.edits.get(min(self.edits) if annotator is None else annotator, [])
        pieces: list[str] = []
        done = 0
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            if edit.start >= done:  # of two that overlap, the first counts
                pieces += [*self.tokens[done : edit.start], edit.corrections[0]]
                done = edit.end
        return " ".join(filter(None, [*pieces, *self.tokens[done:]]))


def read(path: str | Path) -> list[Sentence]:
    path = Path(path).expanduser()
    with naming(path):
        return parse(unpacking.text(path))


def parse(text: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    for number, line in enumerate(map(str.strip, decoding.lines(text)), 1):
        if line[:2].rstrip() == "S":
            sentences.append(Sentence(tuple(line[1:].split()), {}))
        elif sentences and (found := _EDIT.fullmatch(line)):
            start, end, kind = int(found[1]), int(found[2]), found[3]
            edits = sentences[-1].edits.setdefault(int(found[5]), [])
            if kind == "noop" or start == end == -1:
                continue
            if not 0 <= start <= end <= len(sentences[-1].tokens):
                raise ShitlibError(f"The edit in line {number} lies outside its sentence.")
            choices = tuple("" if c == _NOTHING else c for c in map(str.strip, found[4].split("||")))
            edits.append(Edit(start, end, kind, choices))
        elif line:
            raise ShitlibError(f"Line {number} is neither a sentence (S) nor a whole edit (A) in M2 format.")
    if not sentences:
        raise ShitlibError("It is empty.")
    return [sentence if sentence.edits else Sentence(sentence.tokens, {0: []}) for sentence in sentences]


def dumps(sentences: Iterable[Sentence]) -> str:
    """The text that `parse` reads back."""
    lines = []
    for sentence in sentences:
        lines.append(f"S {sentence.text}")
        for annotator, edits in sentence.edits.items():
            for start, end, kind, choices in edits or [Edit(-1, -1, "noop", ("",))]:
                correction = "||".join(choice or _NOTHING for choice in choices)
                lines.append(f"A {start} {end}|||{kind}|||{correction}|||REQUIRED|||-NONE-|||{annotator}")
        lines.append("")
    return "\n".join([*lines, ""])
