"""Tokens a second in training on one thread and on two, and how near that is to the matrix-multiply peak."""

import tempfile
import time

import pandas as pd
import torch
from measure import real_data, seconds

from shitlib import model
from shitlib.model.plan import subwords, weights
from shitlib.transformer import has_bfloat16

STEPS = 100
ROUNDS = 3


def peak() -> float:
    """In the precision that training uses here."""
    left, right = torch.randn(2, 1024, 1024).to(torch.bfloat16 if has_bfloat16("cpu") else torch.float32)
    return 2 * 1024**3 / seconds(lambda: left @ right, repeats=20)


def tokens_per_second(table: pd.DataFrame, threads: int, layers: int, width: int) -> float:
    moments: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        size = {"layers": layers, "width": width, "device": "cpu"}
        plan = model.train(
            table,
            folder,
            steps=STEPS,
            threads=threads,
            watch=lambda *_: moments.append(time.perf_counter()),
            **size,
        ).plan
    # The first tenth is left out as warm-up.
    return (plan.steps - plan.ends[9]) * plan.batch * plan.context / (moments[-1] - moments[9])


def main() -> None:
    torch.set_num_threads(1)
    lines = (real_data() / "benchmark" / "train.txt").read_text("utf-8").splitlines()
    table, most = pd.DataFrame({"headline": lines}), peak()
    print(f"matrix-multiply peak of one thread: {most / 1e9:.0f} GFLOP/s")
    for layers, width in [(3, 128)]:
        rounds = [
            [tokens_per_second(table, threads, layers, width) for threads in (1, 2)] for _ in range(ROUNDS)
        ]
        one, two = pd.DataFrame(rounds).median()
        useful = 6 * weights(layers, width, subwords(lines)) * one
        print(
            f"{layers} x {width}: {one:,.0f} tokens/s on one thread ({useful / most:.0%} of the peak in the "
            f"weights' products alone), {two:,.0f} on two: {two / one:.2f} times"
        )


if __name__ == "__main__":
    main()
