"""A paper's figures and tables, numbered in the order in which its text mentions them."""

import base64
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from shitlib.report.summary import Results, number

KINDS = {"figures": "Figure", "tables": "Table"}


@dataclass(frozen=True)
class Exhibit:
    kind: str
    count: int
    path: Path
    caption: str

    @property
    def label(self) -> str:
        return f"{self.kind} {self.count}"

    @property
    def anchor(self) -> str:
        return f"{self.kind.lower()}-{self.count}"

    def image(self) -> str:
        """As the source of an <img>, an SVG prints sharply and can run no script."""
        content = self.path.with_suffix(".svg").read_bytes()
        return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"

    def table(self) -> tuple[pd.DataFrame, list[bool]]:
        """The cells as a reader should see them, and which columns hold numbers."""
        frame = pd.read_csv(self.path, keep_default_na=False, na_values=[""], encoding="utf-8-sig")
        numeric = [dtype.kind in "if" for dtype in frame.dtypes]
        cells = frame.apply(_spelled).rename(columns=lambda name: name.replace("_", " "))
        return cells, numeric


def _spelled(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "if":
        # A column shares its number of decimals, so that the points line up.
        decimals = next((n for n in range(4) if column.round(n).equals(column)), 3)
        return column.map(lambda value: number(value, decimals))
    if column.dtype.kind == "b":
        return column.map({True: "yes", False: "no"})
    # The apostrophe only keeps a spreadsheet from seeing a formula.
    return column.astype("str").fillna("").str.replace(r"^'(\s*[=+\-@])", r"\1", regex=True)


class Exhibits:
    """Knows each by its file's name, such as 03_funnel.png."""

    def __init__(self, results: Results, folder: Path) -> None:
        self._waiting = {
            Path(found["file"]).name: (step, kind, folder / found["file"], found["caption"])
            for step, result in results.items()
            for key, kind in KINDS.items()
            for found in result.get(key, {}).values()
        }
        self._counts: Counter[str] = Counter()
        self._mentioned: list[Exhibit] = []

    def of(self, step: str) -> list[str]:
        """The names of those that `step` made and the text has not yet mentioned."""
        return [name for name, (own, *_) in self._waiting.items() if own == step]

    def mention(self, *names: str) -> list[Exhibit]:
        """Number those of `names` that this study has, and queue them for `due`."""
        found = []
        for name in filter(self._waiting.__contains__, names):
            _, kind, path, caption = self._waiting.pop(name)
            self._counts[kind] += 1
            found.append(Exhibit(kind, self._counts[kind], path, caption))
        self._mentioned += found
        return found

    def see(self, *names: str) -> Markup:
        """A reference such as " (Figures 2–4, Table 3)", or nothing if the study has none of `names`."""
        mentioned, links = self.mention(*names), []
        for kind in KINDS.values():
            if own := [exhibit for exhibit in mentioned if exhibit.kind == kind]:
                label = f"{kind}s {own[0].count}–{own[-1].count}" if own[1:] else own[0].label
                links.append(Markup('<a href="#{}">{}</a>').format(own[0].anchor, label))
        return Markup(" ({})").format(Markup(", ").join(links)) if links else Markup()

    def due(self) -> list[Exhibit]:
        """Those mentioned since the last call."""
        found, self._mentioned = self._mentioned, []
        return found
