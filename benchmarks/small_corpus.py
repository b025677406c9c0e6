"""Does a longer budget ever give a worse model? Scores on small corpora, up to a budget of an hour."""

import tempfile
import time

import torch
from measure import real_data

from shitlib import model

ROWS = (500, 5000)
SECONDS = (3, 6, 12, 3600)
SCORED = 2000


def main() -> None:
    torch.set_num_threads(1)
    lines = (real_data() / "benchmark" / "train.txt").read_text("utf-8").splitlines()
    for rows in ROWS:
        for seconds in SECONDS:
            with tempfile.TemporaryDirectory() as folder:
                started = time.perf_counter()
                trained = model.train(lines[SCORED : SCORED + rows], folder, minutes=seconds / 60, threads=1)
            print(
                f"{rows:,} rows, {seconds} s allowed, {time.perf_counter() - started:.0f} s used, "
                f"{trained.facts['epochs']:.1f} epochs: {trained.bits_per_char(lines[:SCORED]):.4f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
