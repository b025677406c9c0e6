"""The notebooks' and commands' rows in breadth.py. Their times include starting Python and the kernels."""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import breadth_inputs as inputs
import psutil
from breadth_inputs import DUMP, ONCE, ROWS, SCRAPED, SPECTRA, Scale, scratch, work
from measure import peak_megabytes

from shitlib.study import Study, layout

Line = dict[str, Any]


def shitlib(*arguments: object, seen: Sequence[str] = ()) -> dict[str, Line]:
    """What the command cost as a whole, and each notebook, by its name. `run --all` knows only `seen`."""
    report = scratch() / "costs.json"
    command = [
        sys.executable,
        Path(__file__).with_name("breadth_probe.py"),
        report,
        ",".join(seen),
        *arguments,
    ]
    subprocess.run(list(map(str, command)), cwd=work(""), stdout=subprocess.DEVNULL, check=True)
    return json.loads(report.read_text())


def _line(row: str, size: str, scale: Scale, costs: Line) -> Line:
    return {"row": row, "size": size, "count": scale.count(size), "unit": scale.unit, **costs}


def on_rows(count: int) -> list[object]:
    return [work(f"study-{count}"), "--corpus", inputs.releases(count), "-p", "steps", 50, "-p", "threads", 1]


def on_source(count: int) -> list[object]:
    return [scratch(), "--source", inputs.SERVERS.enter_context(inputs.site(count))]


def on_file(setting: str, path_of: Callable[[int], Path], *more: object) -> Callable[[int], list[object]]:
    return lambda count: [scratch(), "-p", setting, path_of(count), "-p", "steps", 10, *more]


def on_pairs(count: int) -> list[object]:
    return on_file("pairs", inputs.learner_pairs, "-p", "sentences", inputs.clean_sentences(2 * count))(count)


def finished_study(count: int) -> Path:
    if not (study := work(f"study-{count}")).joinpath("report.html").exists():
        shitlib("run", "--study", *on_rows(count))
    return study


def steps(*numbers: int) -> list[str]:
    return [path.stem for path in layout.templates() if layout.number(path.stem) in numbers]


@dataclass
class Chain:
    """One run gives a row for each notebook and, if it is named, one for the `whole` command."""

    steps: list[str]
    scale: Scale
    study: Callable[[int], list[Any]]  # its folder, then its settings
    whole: str | None = None

    @property
    def rows(self) -> list[str]:
        return [f"notebook {step}" for step in self.steps] + ([self.whole] if self.whole else [])

    def measure(self, rows: list[str], sizes: list[str]) -> Iterator[Line]:
        wanted = [step for step in self.steps if f"notebook {step}" in rows]
        last = layout.number((self.steps if self.whole in rows else wanted)[-1])
        seen = steps(*range(last + 1)) if self.whole else self.steps
        for size in sizes:
            with inputs.SERVERS:
                study = self.study(self.scale.count(size))
                # Without its record a step runs again. The others are kept from the last time.
                for step in seen if self.whole in rows else wanted:
                    Study(study[0]).record(step).unlink(missing_ok=True)
                costs = shitlib("run", "--all", "--study", *study, seen=seen)
            yield from (_line(f"notebook {step}", size, self.scale, costs[step]) for step in wanted)
            if self.whole in rows:
                yield _line(self.whole, size, self.scale, costs["command"])


@dataclass
class Command:
    name: str
    scale: Scale
    costs: Callable[[int], Line]

    @property
    def rows(self) -> list[str]:
        return [self.name]

    def measure(self, rows: list[str], sizes: list[str]) -> Iterator[Line]:
        return (_line(self.name, size, self.scale, self.costs(self.scale.count(size))) for size in sizes)


def whole(*arguments: object) -> Line:
    return shitlib(*arguments)["command"]


def rights(rules: int) -> Line:
    with inputs.site(20, rules) as source:
        return whole("rights", tomllib.loads(source.read_text("utf-8"))["url"].partition("?")[0])


def scrape(count: int) -> Line:
    with inputs.site(count) as source:
        return whole("scrape", source, "--study", scratch())


def purge(count: int) -> Line:
    copy = shutil.copytree(finished_study(count), scratch() / "study", copy_function=os.link)
    return whole("purge", "--study", copy, "--yes")


def lab(count: int) -> Line:
    """Until the server asks for a browser."""
    command = [sys.executable, "-m", "shitlib", "lab", "--study", finished_study(count)]
    started, variables = time.perf_counter(), os.environ | {"BROWSER": "echo open %s"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=work(""), env=variables, **pipes) as server:
        try:
            next(line for line in server.stdout if line.startswith(b"open "))
            wall, cpu = time.perf_counter() - started, sum(psutil.Process(server.pid).cpu_times()[:4])
            return {"cpu": cpu, "wall": wall, "megabytes": peak_megabytes(server.pid)}
        finally:
            server.terminate()


def up_to_date(count: int) -> Line:
    """The second of two runs, since the code may have changed since the study was made."""
    return [whole("run", "--study", *on_rows(count)) for _ in range(2)][-1]


COMMANDS = [
    Chain(steps(1, 2), SCRAPED, on_source),
    Chain(steps(0, *range(3, layout.LAST_OF_CHAIN + 1)), ROWS, on_rows, "shitlib run, 50 steps"),
    Chain(steps(12, 13), ROWS._replace(unit="sightings"), on_file("sightings", inputs.sightings)),
    Chain(steps(14), SPECTRA, on_file("spectra", inputs.spectra_file, "-p", "target", "assay_mg")),
    Chain(steps(15), Scale("pairs", 400, 1_000), on_pairs),
    Command("shitlib run, up to date", ROWS, up_to_date),
    Command("shitlib lab", ROWS, lab),
    Command(
        "shitlib generate",
        Scale("headlines", 10, 1_000),
        lambda n: whole("generate", "-n", n, "--model", inputs.trained(20_000)),
    ),
    Command("shitlib rights", Scale("rules", 10, 500), rights),
    Command("shitlib scrape", SCRAPED, scrape),
    Command("shitlib mine", DUMP, lambda n: whole("mine", inputs.dump(n), "-o", scratch(), "-j", 1)),
    Command("shitlib purge", ROWS, purge),
    Command("shitlib --help", ONCE, lambda _: whole("--help")),
]
