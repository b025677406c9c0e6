"""`breadth_probe.py REPORT STEPS ARGUMENT...` runs a command, and notes what it and its kernels cost.

STEPS are the only notebooks that `run --all` gets to see, separated by commas.
"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from measure import peak_megabytes

from shitlib import cli

costs: dict[str, dict[str, float]] = {}


def cpu() -> float:
    """Of this process since its start, and of the children that have ended."""
    return sum(os.times()[:4])


def watch_notebooks(steps: list[str]) -> None:
    from shitlib.study import kernel, layout, notebooks, paper

    execute, shut_down, peaks = notebooks.execute, kernel.OwnKernel.shutdown_kernel, []

    def watched_shutdown(self: kernel.OwnKernel, **options: Any) -> Any:
        peaks.append(peak_megabytes(self.pid))
        return shut_down(self, **options)

    def watched_execute(study: layout.Study, step: str, *rest: Any) -> None:
        before, started = cpu(), time.perf_counter()
        execute(study, step, *rest)
        costs[step] = {"cpu": cpu() - before, "wall": time.perf_counter() - started, "megabytes": peaks[-1]}

    notebooks.execute, kernel.OwnKernel.shutdown_kernel = watched_execute, watched_shutdown
    templates = layout.templates
    layout.templates = lambda *last: [path for path in templates(*last) if path.stem in steps]
    if layout.number(steps[-1]) != layout.LAST_OF_CHAIN:
        paper.write = lambda *_: None


if __name__ == "__main__":
    report, steps, *arguments = sys.argv[1:]
    started, status = time.perf_counter(), 0
    if "--all" in arguments:
        watch_notebooks(steps.split(","))
    with suppress(SystemExit):  # how --help ends
        status = cli.main(arguments)
    peak = peak_megabytes() + max((step["megabytes"] for step in costs.values()), default=0)
    costs["command"] = {"cpu": cpu(), "wall": time.perf_counter() - started, "megabytes": peak}
    Path(report).write_text(json.dumps(costs))
    sys.exit(status)
