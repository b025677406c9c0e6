"""One page with a study's results, built from what its steps published and never from their rows."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment

TEMPLATE = Path(__file__).with_name("report.html")
TABLE_ROWS = 25

Results = Mapping[str, Mapping[str, Any]]


def credits(results: Results) -> list[str]:
    """Each source's required credit and terms. The scrape's line, with the years it found, comes first."""
    noted = (results.get(step, {}).get("notes", {}).get("credits", []) for step in ("02_scrape", "01_rights"))
    return list(dict.fromkeys(credit for lines in noted for credit in lines))


def render(results: Results, folder: Path, limits: tuple[str, ...]) -> str:
    """Self-contained HTML. The files that `results` names lie under `folder`."""

    def image(file: str) -> str:
        return base64.b64encode((folder / file).read_bytes()).decode()

    def table(file: str) -> pd.DataFrame:
        return pd.read_csv(folder / file, dtype=str, keep_default_na=False, encoding="utf-8-sig")

    page = Environment(autoescape=True, trim_blocks=True).from_string(TEMPLATE.read_text("utf-8"))
    helpers = {"image": image, "table": table, "shown": TABLE_ROWS}
    return page.render(results=results, credits=credits(results), limits=limits, **helpers)
