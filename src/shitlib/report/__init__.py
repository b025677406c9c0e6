"""A study as a paper, built from what its steps published and never from their rows."""

import re
from pathlib import Path

from jinja2 import ChainableUndefined, Environment, FileSystemLoader
from markupsafe import Markup, escape

from shitlib.report import summary
from shitlib.report.exhibits import Exhibits
from shitlib.report.summary import Origin, Results

__all__ = ["Origin", "Results", "render"]


def _prose(markdown: str) -> Markup:
    """Bold and code are all the markup that a finding may have, so it can neither link nor load anything."""
    text = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(summary.bare(markdown))))
    return Markup(re.sub(r"\*\*([^*]+)\*\*", r"<strong>\1</strong>", text))


def render(results: Results, folder: Path, origin: Origin) -> str:
    """Self-contained HTML. The files that `results` names lie under `folder`."""
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"prose": _prose, "number": summary.number}
    exhibits = Exhibits(results, folder)
    chain = {step: result for step, result in results.items() if step not in origin.companions}
    return pages.get_template("paper.html").render(
        results=results,
        chain=chain,
        folder=folder,
        origin=origin,
        summary=summary,
        exhibits=exhibits,
        see=exhibits.see,
    )
