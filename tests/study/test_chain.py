"""The project's own notebooks on a user's file, from the first step to the purge."""

import gzip
import json
from pathlib import Path

import pandas as pd
from safetensors import safe_open

from shitlib import sample

ROWS = 1500


def decoded(path):
    content = path.read_bytes()
    if content.startswith(b"PAR1"):
        return pd.read_parquet(path).to_csv()
    if path.suffix == ".safetensors":
        with safe_open(path, "numpy") as file:
            return "".join(str(json.loads(value)) for value in file.metadata().values())
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode(errors="replace")


def names_in(folder, names):
    texts = {
        path.relative_to(folder).as_posix(): decoded(path) for path in folder.rglob("*") if path.is_file()
    }
    return {(file, name) for file, text in texts.items() for name in names if name in text}


def test_from_a_file_to_headlines_and_no_planted_name_survives_the_purge(tmp_path, monkeypatch, shitlib):
    monkeypatch.chdir(tmp_path)
    sample.releases(ROWS, seed=5).drop(columns=["id", "may_train"]).to_csv("mine.csv", index=False)
    names = set(sample.planted(ROWS, seed=5).query("kind == 'surname'")["value"])
    study = Path("data/mine")

    printed = shitlib("run", "--corpus", "mine.csv", "-p", "steps", 20, "-p", "n", 2)
    assert printed.count("running: first run") == 12
    assert "machine" in printed.lower()
    assert shitlib("run").count("skipped: up to date") == 12
    assert {name for _, name in names_in(study, names)} == names

    shitlib("purge", "--yes")
    assert not names_in(study, names)
    assert list((study / "figures").glob("*.png"))
    assert "machine" in shitlib("generate", "-n", 2, "--seed", 0).lower()
    assert "was purged" in shitlib("run", status=1)
