"""Where parts are mined: in other processes of this machine, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from tqdm import tqdm

from shitlib.errors import ShitlibError

CONNECTING = 10  # seconds


@contextmanager
def processes(jobs: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            yield pool
        except BaseException:
            # Leaving the pool would wait for parts that may take an hour.
            for child in set(multiprocessing.active_children()) - others:
                child.terminate()
            raise


def _follow_parent() -> None:
    """The parent deals with Ctrl-C, and if it is killed its workers do not linger."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())  # its own would be reported as leaked when the worker is stopped

    def leave() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The scheduler hands the part of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ShitlibError("A scheduler needs Dask: pip install '.[dask]' in a clone.") from error
    try:
        client = Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ShitlibError(f"No Dask scheduler answers at {address}.") from error
    with client:
        if not client.nthreads():
            warnings.warn(f"The scheduler at {address} has no worker yet; waiting for one.", stacklevel=2)
        yield client.get_executor(pure=False)
