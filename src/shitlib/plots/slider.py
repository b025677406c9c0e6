"""The slider on which a user chooses how much of the text the alphabet must cover."""

import html
from collections.abc import Callable

import ipywidgets as widgets
import pandas as pd

from shitlib import stats

GOALS = (0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9998, 0.9999, 0.99999, 1.0)


class CoverageSlider(widgets.VBox):
    """Shows what each goal would fold and delete. Its button calls `save(coverage=..., cutoff=None)`."""

    def __init__(
        self, characters: pd.DataFrame, goal: float, keep: str | None, save: Callable[..., None]
    ) -> None:
        self._characters, self._keep, self._save = characters, keep, save
        options = [(f"{100 * share:g}%", share) for share in sorted({*GOALS, goal})]
        self.slider = widgets.SelectionSlider(options=options, value=goal, description="Coverage")
        self.button = widgets.Button(description="Save to the study")
        self.effect = widgets.HTML()
        self.slider.observe(lambda _: self._show(), "value")
        self.button.on_click(lambda _: self._store())
        # A fixed id keeps the saved notebook the same on every run.
        super().__init__([widgets.HBox([self.slider, self.button]), self.effect], model_id="coverage-slider")
        self._show()

    def __repr__(self) -> str:
        return "A slider for the coverage goal; it works in a running notebook."

    def _show(self) -> None:
        fates = stats.plan(self._characters, self.slider.value, self._keep)
        lines = [f"Cut-off: {stats.choose_cutoff(self._characters, self.slider.value):,}"]
        for fate in ("protected", "folded", "deleted"):
            part = fates[fates["fate"] == fate]
            shown = " ".join(part["character"].where(part["visible"], part["code"]).head(100))
            lines.append(f"{len(part)} {fate}: <code>{html.escape(shown)}</code>")
        self.effect.value = "<br>".join(lines)

    def _store(self) -> None:
        self._save(coverage=self.slider.value, cutoff=None)
        self._show()
        self.effect.value += "<br><b>Saved.</b> Run this notebook again to apply it."
