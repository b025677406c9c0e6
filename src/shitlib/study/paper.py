"""A study's report.html: gathering what may be published, and writing the page."""

from pathlib import Path
from typing import Any

from shitlib import report, store
from shitlib.report import summary
from shitlib.study import records, settings
from shitlib.study.layout import LAST_OF_CHAIN, Study, number
from shitlib.study.settings import Settings

NAME = "report"
# Any other text may be a path, an address or a name.
HARMLESS_TEXTS = ("language", "since", "until", "tokens")
FUNNELS = {
    "funnel": (summary.funnel, "Rows that enter and leave each step of the chain."),
    "funnel_rules": (
        summary.rules,
        "Every rule that changed or dropped a row. A row can be changed by many.",
    ),
}


def _origin(study: Study, results: report.Results) -> report.Origin:
    chosen: dict[str, Any] = {}
    inputs: dict[str, tuple[str, str]] = {}
    versions: dict[str, str] = {}
    for record in filter(None, (records.read(study, step) for step in results)):
        versions |= record["versions"]
        for name, value in record["settings"].items():
            if value != settings.plain(study, getattr(Settings(), name, None)) and name != "contact":
                chosen[name] = value if isinstance(value, int | float) or name in HARMLESS_TEXTS else None
            for item in value if isinstance(value, list) else [value]:
                if digest := record["read"].get(item):
                    inputs[item] = name, digest
    credits = records.credits(lambda step: summary.notes(results, step))
    companions = [step for step in results if number(step) > LAST_OF_CHAIN]
    return report.Origin(credits, companions, chosen, list(inputs.values()), dict(sorted(versions.items())))


def gather(study: Study, last: int = LAST_OF_CHAIN) -> tuple[report.Results, report.Origin]:
    """What the steps up to `last` published, without leftovers of a run on the sample."""
    is_sample = settings.load(study).is_sample
    found = records.results(study).items()
    results = {step: own for step, own in found if number(step) <= last and own["sample"] == is_sample}
    return results, _origin(study, results)


def funnels(results: report.Results, folder: Path) -> report.Results:
    """Write the tables that span the chain to `folder`/figures, and return `results` with them."""
    chain = {step: own for step, own in results.items() if number(step) <= LAST_OF_CHAIN}
    tables = {}
    for name, (compute, caption) in FUNNELS.items():
        tables[name] = {"file": f"figures/{name}.csv", "caption": caption}
        store.write_csv(folder / tables[name]["file"], compute(chain))
    return {"00_funnel": {"tables": tables}, **results}


def write(study: Study, last: int = LAST_OF_CHAIN) -> None:
    """Write report.html from the steps up to `last`, and a record of which they were."""
    results, origin = gather(study, last)
    page = report.render(funnels(results, study.folder), study.folder, origin)
    store.write_bytes(study.folder / "report.html", page.encode())
    files = [*(f"figures/{name}.csv" for name in FUNNELS), "report.html"]
    wrote = {name: records.fingerprint(study.folder / name) for name in files}
    store.write_record(study.record(NAME), {"steps": list(results), "wrote": wrote}, records.FORMAT)
