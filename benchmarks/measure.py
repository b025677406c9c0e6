"""What all benchmarks share: the real corpora, a stopwatch and peak memory."""

import math
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path


def real_data() -> Path:
    folder = os.environ.get("SHITLIB_DATA")
    if not folder:
        sys.exit("Set SHITLIB_DATA to the folder of real corpora (see data/README.md).")
    return Path(folder)


def seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of `repeats` calls, summed over threads; a busy machine disturbs it little."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(pid: int | None = None) -> float:
    """Of this process or, on Linux, of another that is still running."""
    status = Path(f"/proc/{pid or 'self'}/status")
    if status.exists():
        # Linux's getrusage would count the peak of the parent as well.
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    peak = math.nan if pid else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
