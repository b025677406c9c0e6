"""`shitlib run` killed, short of disk and started twice: nothing is corrupted, and a rerun finishes."""

import errno
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from shitlib import store
from shitlib.study import layout, notebooks

RUN = ["run", "--corpus", "police.txt", "--study", "study"]
PATIENCE_SECONDS = 180


class Killed(BaseException):
    pass


@pytest.fixture
def study(headlines):
    """A study that brings its key, so that two runs can be compared."""
    Path("study").mkdir()
    Path("study/pseudonym.key").write_bytes(b"sixteen bytes and more")
    return Path("study")


def start_afresh(study):
    for path in study.iterdir():
        if path.name != "pseudonym.key":
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def failing_after(count, error):
    """Stands in for `os.fsync`: from some write on, a file stays a stump."""
    writes = itertools.count()

    def sync(descriptor):
        if next(writes) >= count:
            os.ftruncate(descriptor, 3)
            raise error

    return sync


@pytest.mark.parametrize("mishap", ["killed", "disk full"])
def test_a_mishap_at_any_write_leaves_whole_files(chain, study, shitlib, contents, monkeypatch, mishap):
    writes = []
    monkeypatch.setattr(os, "fsync", writes.append)
    shitlib(*RUN)
    expected, count = contents(study), len(writes)
    assert count > 15
    for spoilt in range(count):
        start_afresh(study)
        with monkeypatch.context() as patch:
            if mishap == "killed":
                patch.setattr(os, "fsync", failing_after(spoilt, Killed()))
                # A killed process cleans nothing up.
                patch.setattr(Path, "unlink", lambda path: store.PARTIAL in path.name or os.unlink(path))
                with pytest.raises(Killed):
                    shitlib(*RUN)
            else:
                patch.setattr(os, "fsync", failing_after(spoilt, OSError(os.strerror(errno.ENOSPC))))
                assert "shitlib: There is no room left" in shitlib(*RUN, status=1).splitlines()[-1]
        for path, content in contents(study).items():
            assert store.PARTIAL in path.name or path.suffix == ".unfinished" or content == expected[path]
        shitlib(*RUN)
        assert contents(study) == expected


def test_a_step_reruns_if_its_executed_notebook_was_not_saved(chain, study, shitlib, monkeypatch):
    execute = notebooks.execute

    def execute_but_not_save(*arguments):
        execute(*arguments)
        raise store.NoRoom(study)

    with monkeypatch.context() as patch:
        patch.setattr(notebooks, "execute", execute_but_not_save)
        shitlib(*RUN, status=1)
    assert re.search("03_clean +running: it did not finish last time", shitlib(*RUN))
    assert "running" not in shitlib(*RUN)


def start(*arguments, before="pass"):
    """The command in a process of its own, with real kernels, on the stand-in notebooks."""
    program = (
        f"import sys, pathlib, shitlib.cli, shitlib.study.layout as layout; {before};"
        f"layout.TEMPLATES = pathlib.Path({str(layout.TEMPLATES)!r}); sys.exit(shitlib.cli.main())"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", program, *arguments], **pipes)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# The pattern backtracks for ever inside C code, where the kernel cannot look out for its parent.
STUCK = """
import os, re, subprocess
if not (step.study.folder / 'pids').exists():
    child = subprocess.Popen(['sleep', '600'])
    from shitlib import store
    with store.atomic(step.public('half.txt')) as scratch:
        scratch.write_text('half')
        store.write_bytes(step.study.folder / 'pids', f'{os.getpid()} {child.pid}'.encode())
        re.match('(a*)*b', 'a' * 99)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_second_run_is_refused_and_a_killed_one_takes_its_kernel_along(stand_in, study, shitlib, contents):
    stand_in("00_start_here", STUCK)
    with start(*RUN) as first:
        left = []
        try:
            wait_until(lambda: (study / "pids").exists() or first.poll() is not None)
            left = [psutil.Process(int(pid)) for pid in (study / "pids").read_text().split()]
            before = contents(study)
            refusal = shitlib(*RUN, "-p", "seed", 1, status=1)
            assert re.fullmatch(r"shitlib: Another shitlib command is at work in .*\.\n", refusal)
            assert contents(study) == before
            first.send_signal(signal.SIGKILL)
            wait_until(lambda: all(map(is_dead, left)))
        finally:
            for process in [first, *itertools.filterfalse(is_dead, left)]:
                process.kill()
    assert "running: first run" in shitlib(*RUN)
    assert not list(study.rglob(f"{store.PARTIAL}*"))


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_kernel_without_room_gets_one_sentence_and_keeps_the_old_file(stand_in, study, shitlib):
    (study / "large.txt").write_text("old")
    write = "from shitlib import store; store.write_bytes(step.public('large.txt'), bytes(3_000_000))"
    stand_in("00_start_here", write)
    limited = start(*RUN, before="import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (2_000_000,) * 2)")
    assert re.fullmatch(
        r"shitlib: There is no room left to write in .*study; .*\.\n", limited.communicate()[1]
    )
    assert limited.returncode == 1
    assert (study / "large.txt").read_text() == "old"
    assert not list(study.rglob(f"{store.PARTIAL}*"))


def test_a_full_disk_names_its_cause_where_other_system_errors_do(tmp_path):
    with pytest.raises(OSError) as caught, store.atomic(tmp_path / "file"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert "no room" in caught.value.strerror
