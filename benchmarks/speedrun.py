"""Bits per character against seconds of training on one thread: ours, two peers and a character n-gram model.

python benchmarks/speedrun.py --seconds 30 120 600 --peer-seconds 30 120 --figure figures/speedrun.png
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd
import torch
import training_peers
from measure import real_data

from shitlib import model
from shitlib.model.baselines import KneserNey
from shitlib.plots.training import score_against_time

SWEEP_SECONDS = 30
SWEEP_ROWS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, nargs="*", default=[30, 120, 600])
    parser.add_argument("--peer-seconds", type=float, nargs="*", default=[30, 120])
    parser.add_argument("--figure", type=Path, help="where to save the plot; its table goes beside it")
    parser.add_argument("--float32", action="store_true", help="train ours as if there were no bfloat16")
    options = parser.parse_args()
    if options.float32:
        model.plan.has_bfloat16 = lambda device: False
    torch.set_num_threads(1)
    train, validation = (
        (real_data() / "benchmark" / name).read_text("utf-8").splitlines()
        for name in ("train.txt", "validation.txt")
    )
    results = []

    def record(trainer: str, seconds: float, score: float) -> None:
        results.append({"trainer": trainer, "seconds": round(seconds, 1), "bits_per_char": round(score, 4)})
        print(f"{trainer:32} {seconds:6.1f} s  {score:.4f}", flush=True)

    started = time.perf_counter()
    counted = KneserNey(train, 12)
    record("Kneser-Ney 12-gram", time.perf_counter() - started, counted.bits_per_char(validation))
    for seconds in options.seconds:
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            model.train(pd.DataFrame({"headline": train}), folder, minutes=seconds / 60, threads=1)
            spent, ours = time.perf_counter() - started, model.load(folder)
        print(f"  {ours}, {ours.facts['epochs']:.1f} epochs")
        record("Shitifier", spent, ours.bits_per_char(validation))
        record("Shitifier, network alone", spent, ours.network_alone().bits_per_char(validation))

    # The sweep is scored on a slice of the training file, so it never sees the validation lines.
    swept = {}
    for recipe in training_peers.SWEEP if options.peer_seconds else ():
        swept[recipe] = training_peers.score(recipe, SWEEP_SECONDS, train[SWEEP_ROWS:], train[:SWEEP_ROWS])
        print(f"  sweep {recipe}: {swept[recipe]:.4f}", flush=True)
    for peer in dict.fromkeys(recipe.peer for recipe in swept):
        best = min((recipe for recipe in swept if recipe.peer == peer), key=swept.__getitem__)
        for seconds in options.peer_seconds:
            # A longer run may favour a larger model than the sweep did, so the peer gets the better of both.
            larger = best._replace(layers=3, width=128 if best.width > 64 else 96)
            recipes = {best, larger} if seconds > SWEEP_SECONDS else {best}
            record(peer, seconds, min(training_peers.score(r, seconds, train, validation) for r in recipes))
    if options.figure:
        table = pd.DataFrame(results)
        options.figure.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(options.figure.with_suffix(".csv"), index=False)
        score_against_time(table).savefig(options.figure)


if __name__ == "__main__":
    main()
