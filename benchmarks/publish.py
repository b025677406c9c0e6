"""Makes figures/ and docs/results.md from the real corpora in SHITLIB_DATA.

    python benchmarks/publish.py

It runs the chain on the police releases in data/police, unless that study has finished before, and the
companions on revisions and embeddings in data/outlets. The second downloads its encoder once.
"""

import argparse
import shutil
import sys
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from measure import real_data

from shitlib import cli, embeddings, store
from shitlib.plots import export
from shitlib.report import Results, summary
from shitlib.report.exhibits import Exhibit, Exhibits
from shitlib.study import Study, notebooks, paper, records, runner, settings

ROOT = Path(__file__).resolve().parents[1]
# It names each exhibit that is published. Tables of a corpus's words or characters are not among them.
TEMPLATE = Path(__file__).with_name("results.md.jinja")


def run_chain(study: Study, minutes: float) -> None:
    corpus = real_data() / "headlines" / "police.parquet"
    if not records.read(study, paper.NAME):
        arguments = ["run", "--study", study.folder, "--corpus", corpus, "--minutes", minutes]
        if status := cli.main([str(argument) for argument in arguments]):
            sys.exit(status)
    if list(paper.gather(study)[1].inputs) != [("corpus", store.digest(corpus))]:
        sys.exit(f"{study.folder} is not a study of {corpus} alone; name another with --study.")


def run_companions(study: Study) -> Results:
    files = sorted((real_data() / "headlines").glob("snapshots_*.parquet"))
    if not files:
        sys.exit(f"There are no snapshots in {real_data() / 'headlines'}.")
    runner.prepare(study, settings.check({"sightings": files, "encoder": embeddings.MODEL}))
    steps = ("12_revisions", "13_embeddings")
    with study.lock():
        for step in steps:
            notebook = notebooks.load(study.notebooks / f"{step}.ipynb")
            if reason := records.why_stale(study, step, notebooks.fingerprint(notebook)):
                print(f"{step} running: {reason}", flush=True)
                notebooks.execute(study, step, notebook)
    return {step: records.results(study)[step] for step in steps}


def publish(exhibit: Exhibit, folder: Path) -> str:
    """Copy its files to `folder`, and return it as Markdown."""
    endings = list(export.METADATA) if exhibit.kind == "Figure" else [".csv"]
    files = [exhibit.path.with_suffix(ending) for ending in endings]
    for file in files:
        shutil.copy(file, folder)
    links = ", ".join(f"[{file.suffix[1:].upper()}](../figures/{file.name})" for file in files[-2:])
    caption = f"*{exhibit.caption}* ({links})"
    if exhibit.kind == "Figure":
        return f"![{exhibit.caption}](../figures/{exhibit.path.name})\n\n{caption}"
    cells, numeric = exhibit.table()
    lines = [list(cells.columns), ["---:" if right else "---" for right in numeric], *cells.to_numpy()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{caption}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--study", type=Path, default=ROOT / "data" / "police", help="the study to run or use"
    )
    parser.add_argument("--minutes", type=float, default=30, help="time to train, if the study is new")
    parser.add_argument("--into", type=Path, default=ROOT, help="where figures/ and docs/ lie")
    options = parser.parse_args()
    police, outlets = Study(options.study.resolve()), Study(ROOT / "data" / "outlets")
    run_chain(police, options.minutes)
    chain, origin = paper.gather(police)
    companions = run_companions(outlets)
    shelves = (
        Exhibits(paper.funnels(chain, police.folder), police.folder),
        Exhibits(companions, outlets.folder),
    )
    (options.into / "figures").mkdir(parents=True, exist_ok=True)

    def show(name: str) -> str:
        found = [exhibit for shelf in shelves for exhibit in shelf.mention(name)]
        if not found:
            sys.exit(f"{TEMPLATE.name} asks for {name}, which neither study has made.")
        return publish(found[0], options.into / "figures")

    pages = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    pages.filters["number"] = summary.number
    page = pages.from_string(TEMPLATE.read_text("utf-8")).render(
        results={**chain, **companions},
        chain=chain,
        folder=police.folder,
        origin=origin,
        summary=summary,
        show=show,
    )
    store.write_bytes(options.into / "docs" / "results.md", page.encode())
    print(f"Wrote docs/results.md and its figures under {options.into}.")


if __name__ == "__main__":
    main()
