"""Every public call, notebook and command on a small input, the usual one and ten times that.

    pip install eldc feedparser mwxml nlpaug parsel rensa wikitextparser   # spaCy: see pseudonymising.py
    python benchmarks/breadth.py                           # everything: about half an hour
    python benchmarks/breadth.py 'corpus.*' 'notebook 03*' --sizes small usual --work /tmp/breadth

Each row has a process of its own, on one thread. Its first call, on the small input, includes imports and
whatever is loaded once. The peak is that of the whole process, input included. A missing peer is left out.
"""

import argparse
import contextlib
import fnmatch
import os
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

import pandas as pd
from breadth_calls import CALLS
from breadth_commands import COMMANDS
from breadth_companions import COMPANIONS
from breadth_inputs import SIZES, WORK, apart

JOBS = [*CALLS, *COMPANIONS, *COMMANDS]
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")}
COLUMNS = ["row", "size", "count", "unit", "cpu", "wall", "megabytes", "peer", "peer_cpu"]


def measure(job: int, rows: list[str], sizes: list[str]) -> list[dict[str, object]]:
    lines = []
    try:
        for line in JOBS[job].measure(rows, sizes):
            lines.append(line)
    except Exception:
        # What a row has measured stands, and the next row still gets its turn.
        traceback.print_exc()
    return lines


def summary(lines: pd.DataFrame) -> str:
    """A Markdown table: CPU seconds and peak megabytes by size, and how many times as fast as the peer."""
    table = ["| Row | Usual size | First call | Small | Usual | Tenfold | Peak MB | Peer | Times as fast |"]
    table.append("| --- " * 9 + "|")
    for row in (row for job in JOBS for row in job.rows if row in set(lines["row"])):
        own = lines[lines["row"] == row].set_index("size").reindex(["first", *SIZES])
        usual, peers = own.loc["usual"], own["peer"].dropna()
        cells = [row, f"{usual['count']:,.0f} {usual['unit']}" if usual["count"] > 1 else ""]
        cells += [_figure(seconds) for seconds in own["cpu"]]
        cells.append(" / ".join(f"{peak:,.0f}" for peak in own["megabytes"][1:].dropna()))
        ratios = (_figure(ratio) or "-" for ratio in (own["peer_cpu"] / own["cpu"])[1:])
        cells += [peers.iloc[0], " / ".join(ratios)] if len(peers) else ["", ""]
        table.append(f"| {' | '.join(cells)} |")
    return "\n".join(table)


def _figure(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.0f}" if value >= 9.5 else f"{value:.2g}"


def _known(results: Path) -> pd.DataFrame:
    return pd.read_csv(results) if results.exists() else pd.DataFrame(columns=COLUMNS)


def main() -> None:
    if not os.environ.items() >= ONE_THREAD.items():
        # The libraries read these as they are imported.
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="names of rows, with * as a wildcard")
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=SIZES)
    parser.add_argument("--work", help="a private folder that keeps inputs, studies and results between runs")
    parser.add_argument("--list", action="store_true", help="name the rows, and measure none")
    options = parser.parse_args()
    names = [row for job in JOBS for row in job.rows]
    wanted = [row for row in names if any(fnmatch.fnmatch(row, pattern) for pattern in options.patterns)]
    if options.list or not wanted:
        parser.exit(not wanted, "\n".join([*(wanted or ["No row has such a name. They are:", *names]), ""]))
    sizes, failed = [size for size in SIZES if size in options.sizes], []
    with contextlib.nullcontext(options.work) if options.work else tempfile.TemporaryDirectory() as folder:
        os.environ[WORK] = str(Path(folder).resolve())
        Path(folder).mkdir(parents=True, exist_ok=True)
        results = Path(folder, "breadth.csv")
        lines = _known(results)
        for number, job in enumerate(JOBS):
            if sizes and (rows := [row for row in job.rows if row in wanted]):
                new = pd.DataFrame(apart(measure, number, rows, sizes), columns=COLUMNS)
                for used in Path(folder).glob("scratch-*"):
                    shutil.rmtree(used)
                failed += [row for row in rows if set(sizes) - set(new["size"][new["row"] == row])]
                print(*summary(new).splitlines()[2:], sep="\n", file=sys.stderr, flush=True)
                lines = pd.concat([_known(results), new]).drop_duplicates(["row", "size"], keep="last")
                lines.to_csv(results, index=False)
    print(summary(lines[lines["row"].isin(wanted)]))
    sys.exit(f"Not measured at every size: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
