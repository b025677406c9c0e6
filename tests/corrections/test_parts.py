"""`shitlib mine`: parts, resuming, the benchmark, and Dask."""

import os
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

from shitlib import corrections, store
from shitlib.cli import main
from shitlib.errors import ShitlibError


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.parquet")}


def mine(*arguments):
    return main(["mine", *map(str, arguments)])


@pytest.fixture(scope="module")
def alone(wiki_parts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    corrections.mine_parts(wiki_parts, folder)
    return folder


def test_the_folder_has_what_the_function_finds(wiki_parts, alone):
    expected = pd.concat(map(corrections.mine, wiki_parts), ignore_index=True)
    stored = corrections.read_pairs(alone)
    assert stored[["title", "before", "after"]].equals(expected)
    assert set(stored["source"]) == {"invented-wiki"}


def test_processes_give_the_same_bytes(wiki_parts, alone, tmp_path):
    assert mine(*wiki_parts, "-o", tmp_path, "--jobs", 2) == 0
    assert contents(tmp_path) == contents(alone)


def test_only_what_is_missing_or_changed_is_mined_again(wiki_parts, alone, tmp_path):
    parts = [Path(shutil.copy(part, tmp_path)) for part in wiki_parts]
    folder = tmp_path / "out"
    corrections.mine_parts(parts[:3], folder)
    (folder / "training" / f"{parts[1].name}.parquet").write_bytes(b"damaged")
    (leftover := folder / "training" / f"{store.PARTIAL}0-a.parquet").touch()
    os.utime(parts[2], ns=(0, 0))
    assert corrections.mine_parts(parts, folder)["resumed"].tolist() == [True, False, False, False]
    assert not leftover.exists()
    assert contents(folder) == contents(alone)
    assert not corrections.mine_parts(parts, folder, licence="CC0 1.0")["resumed"].any()
    assert set(corrections.read_pairs(folder)["licence"]) == {"CC0 1.0"}


def test_a_held_back_part_stays_out_of_training(wiki_parts, alone, tmp_path):
    folder = shutil.copytree(alone, tmp_path / "out")
    report = corrections.mine_parts(wiki_parts, folder, hold_back=wiki_parts[0].name)
    assert report["resumed"].all()
    assert corrections.mine_parts(wiki_parts, folder)["held_back"].tolist() == [True, False, False, False]
    held = corrections.read_pairs(folder / "development")
    assert held["after"].equals(corrections.mine(wiki_parts[0])["after"])
    assert not corrections.read_pairs(folder)["title"].isin(held["title"]).any()


def test_the_export_is_free_of_the_benchmark(wiki_parts, tmp_path):
    copy = shutil.copy(wiki_parts[0], tmp_path / "copy.bz2")
    out = tmp_path / "pairs.jsonl"
    assert mine(*wiki_parts[:2], "-o", tmp_path / "out", "-j", 1, "--hold-back", copy, "--export", out) == 0
    assert set(corrections.read_pairs(out)["title"]) == set(corrections.mine(wiki_parts[1])["title"])


def test_a_truncated_part_keeps_its_pairs_and_stops_no_other(wiki_parts, dumps, tmp_path, capsys):
    pages = (dumps.page(f"Ort {n}", "Das Haus ist sher alt.", "Das Haus ist sehr alt.") for n in range(9))
    whole = dumps.write(*pages).read_bytes()
    (cut := tmp_path / "cut.xml").write_bytes(whole[:-100])
    arguments = cut, wiki_parts[0], "-o", tmp_path / "out", "-j", 1
    assert mine(*arguments) == 1
    assert "cut off; download it again. The 8 pairs up to there are kept." in capsys.readouterr().err
    assert len(corrections.read_pairs(tmp_path / "out")) == 8 + len(corrections.mine(wiki_parts[0]))
    assert mine(*arguments) == 1
    cut.write_bytes(whole)
    assert mine(*arguments) == 0
    assert "cut.xml: 9 pairs" in capsys.readouterr().out


def test_mistakes_are_refused_before_any_work(wiki_parts, tmp_path):
    twin = shutil.copy(wiki_parts[1], tmp_path / wiki_parts[0].name)
    cases = {
        "no such file": {"hold_back": "absent.7z"},
        "Two different parts": {"hold_back": twin},
        "at least 1": {"jobs": 0},
    }
    for message, options in cases.items():
        with pytest.raises(ShitlibError, match=message):
            corrections.mine_parts(wiki_parts, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    with store.lock(tmp_path / "out" / "records" / ".lock", ""), pytest.raises(ShitlibError, match="Another"):
        corrections.mine_parts(wiki_parts, tmp_path / "out")


def test_dask_gives_the_same_bytes_although_a_worker_is_killed(wiki_parts, alone, tmp_path):
    distributed = pytest.importorskip("distributed")
    killed = tmp_path / "killed"

    def die_while_writing():
        """The first worker to have written some pairs is killed before their file is in place."""
        sync = os.fsync

        def fsync(descriptor):
            try:
                killed.touch(exist_ok=False)
            except FileExistsError:
                return sync(descriptor)
            os.kill(os.getpid(), signal.SIGKILL)

        os.fsync = fsync

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        client.run(die_while_writing)
        assert mine(*wiki_parts, "-o", tmp_path / "out", "--scheduler", cluster.scheduler_address) == 0
    assert killed.exists()
    assert contents(tmp_path / "out") == contents(alone)
