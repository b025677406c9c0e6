"""A figure as files for screens, blogs and journals, with the same bytes on every run."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from shitlib import store

# Without dates, and without the version of the library that drew them.
METADATA: dict[str, dict[str, None]] = {
    ".png": {"Software": None},
    ".svg": {"Date": None, "Creator": None},
    ".pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def save(figure: Figure, stem: Path) -> list[Path]:
    """Write `stem` with each of the three endings. Text stays text, in fonts that journals accept."""
    paths = [stem.with_name(stem.name + ending) for ending in METADATA]
    # Unsalted, the ids in an SVG are random.
    with matplotlib.rc_context({"svg.hashsalt": "shitlib", "svg.fonttype": "none", "pdf.fonttype": 42}):
        for path in paths:
            with store.atomic(path) as scratch:
                figure.savefig(scratch, metadata=METADATA[path.suffix])
            # Laying out takes as long as drawing, and once is enough.
            figure.set_layout_engine("none")
    return paths
