"""One model per data set against its baselines, on held-out samples and other instruments.

python benchmarks/spectrometers.py [tablets] [grain] [corn] [sugarcane] [--seeds 3]
"""

import argparse
import time

import numpy as np
import pandas as pd
from measure import real_data

from shitlib import spectra
from shitlib.spectra import comparison, examples
from shitlib.spectra.scans import Table

Parts = dict[str, tuple[Table, Table]]
SUGARCANE = ("micronir1700", "nirscan", "tellspec", "micronir2200", "f750", "scio", "nirone22")
SETS = {
    "tablets": ("assay_mg", ["tablet_1", "tablet_2"]),
    "grain": ("protein", ["grain_micronir_train", "grain_flamenir_train"]),
    "corn": ("oil_pct", ["corn_1", "corn_2", "corn_3"]),
    "sugarcane": ("TS", [f"sugarcane_{name}" for name in SUGARCANE]),
}


def load(name: str) -> Parts:
    """Training and test part per instrument: the source's split, or else every fourth sample."""
    target, stems = SETS[name]
    files = [spectra.read(real_data() / "spectra" / f"{stem}.csv.gz") for stem in stems]
    if "split" not in files[0].labels:
        return dict(zip(stems, examples.split(files, target, "sample"), strict=True))
    tables = [Table(f.wavelengths, f.intensities, f.numbers(target), f["sample"].to_numpy()) for f in files]
    held = (files[0]["split"] == "test").to_numpy()
    return {stem: (table.only(~held), table.only(held)) for stem, table in zip(stems, tables, strict=True)}


def train(tables: list[Table], seed: int) -> spectra.SpectrumModel:
    start = time.process_time()
    columns = zip(*((t.wavelengths, t.intensities, t.target, t.samples) for t in tables), strict=True)
    model = spectra.train(*columns, seed=seed)
    print(f"trained on {len(tables)} instrument(s) in {time.process_time() - start:.0f} CPU s: {model.facts}")
    return model


def from_first_instrument(parts: Parts, seed: int) -> pd.DataFrame:
    (training, test), *_ = parts.values()
    model, rivals = train([training], seed), comparison.rivals(training, seed)
    found = [comparison.predictions(model, rivals, comparison.conditions(test))]
    for name, (labelled, test) in list(parts.items())[1:]:
        if not model.reads(test.wavelengths):
            print(f"{name} is refused: too little overlap")
            continue
        found.append(comparison.predictions(model, rivals, {name: test}))
        found.append(comparison.after_adapting(model, rivals, labelled, {f"{name} + 5": test}, seed))
    return comparison.scores(pd.concat(found, ignore_index=True))


def from_all_instruments(parts: Parts, seed: int) -> pd.DataFrame:
    """One model for all, against baselines that each instrument has to itself."""
    model = train([training for training, _ in parts.values()], seed)
    found = [
        comparison.predictions(model, comparison.rivals(a, seed), {name: b}) for name, (a, b) in parts.items()
    ]
    return comparison.scores(pd.concat(found, ignore_index=True))


def report(title: str, runs: list[pd.DataFrame]) -> None:
    every = pd.concat(runs).groupby(level=0, sort=False)
    table = every.mean().assign(
        best_seed=every[comparison.MODEL].min(), worst_seed=every[comparison.MODEL].max()
    )
    print(
        f"\n{title}, mean of {len(runs)} seeds\n{table.to_string(float_format='{:.3g}'.format)}\n", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS), help=", ".join(SETS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.sets:
        parts, seeds = load(name), range(arguments.seeds)
        (training, test), *_ = parts.values()
        guessing = np.sqrt(np.mean((test.target - training.target.mean()) ** 2))
        title = f"{name}: {training.size} + {test.size} samples, RMSE (the mean scores {guessing:.3g})"
        report(title, [from_first_instrument(parts, seed) for seed in seeds])
        if name == "sugarcane":
            report("sugarcane, all seven at once", [from_all_instruments(parts, seed) for seed in seeds])


if __name__ == "__main__":
    main()
