"""From a folder of data to a corrector, its scores and the A/B table."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from shitlib import corrections, store
from shitlib.corrections import confusions, m2
from shitlib.corrector import comparing, scoring, storage
from shitlib.corrector.training import Workshop, by_article
from shitlib.errors import ShitlibError

HELD_OUT = 0.02  # of the clean articles
MINED = "mined wiki pairs"
VERSION = 1


def rebuild(
    data: str | Path,
    folder: str | Path,
    *,
    extra: Mapping[str, pd.DataFrame] | None = None,
    table: bool = True,
    say: Callable[[str], object] = print,
    **options: Any,
) -> dict[str, Any]:
    """Write the corrector, `decontamination.csv`, `scores.json` and `ab.csv`; return the scores.

    docs/corrector.md gives the layout of `data`. The options are those of `Workshop`.
    """
    began, cpu = time.monotonic(), time.process_time()
    data, folder = Path(data).expanduser(), Path(folder).expanduser()
    learner = _find(data, "falko-merlin/*train*.src")
    benchmarks = {p.name: m2.read(p) for p in _find(data, "falko-merlin/*.m2") if "train" not in p.name}
    if not benchmarks:
        raise ShitlibError(f"{data} has no benchmark: every M2 file in falko-merlin is for training.")
    articles = _find(data, "clean/*.tsv*")
    clean = by_article(pd.concat([corrections.read_sentences(p).assign(file=p.name) for p in articles]))
    cut = int(HELD_OUT * len(clean)) + 1
    held, clean = clean[:cut], clean[cut:]
    tests = {str(name): rows["sentence"].tolist() for name, rows in held.groupby("file")}
    for path in sorted(data.glob("clean/*.txt")):
        tests[path.name] = corrections.read_sentences(path, as_is=True)["sentence"].tolist()
    further = dict(extra or {})
    if table and (dumps := sorted(data.glob("history/de*"))):
        mined = pd.concat(map(corrections.mine, dumps), ignore_index=True)
        further = {MINED: mined, **further} if len(mined) else further
    lists = [confusions.read(path) for path in sorted(data.glob("misspellings/*.txt"))]

    names = ("learner pairs", "clean text")
    if taken := set(names) & set(further):
        raise ShitlibError(f"The further source {taken.pop()} needs a name of its own.")
    sources = (
        dict(zip(names, (pd.concat(map(corrections.read_pairs, learner)), clean), strict=True)) | further
    )
    secret: dict[str, Any] = {
        name: pd.DataFrame({"before": [s.text for s in gold], "after": [s.corrected() for s in gold]})
        for name, gold in benchmarks.items()
    }
    secret |= {"held-out articles": held} | {name: tests[name] for name in tests if name.endswith(".txt")}
    screened, report = corrections.decontaminate(sources, secret)
    say(f"{report.to_string(index=False)}\n")

    with store.lock(folder / ".lock", f"Another process is building a corrector in {folder}."):
        workshop = Workshop(
            *(screened[name] for name in names),
            extra={name: screened[name] for name in further},
            misspellings=pd.concat(lists) if lists else None,
            **options,
        )
        corrector = workshop.fit()
        # Results of an earlier corrector must not stand beside this one.
        for name in ("ab.csv", "scores.json"):
            (folder / name).unlink(missing_ok=True)
        storage.save(corrector, folder)
        store.write_csv(folder / "decontamination.csv", report)
        scores: dict[str, Any] = {
            "minutes": {"wall": (time.monotonic() - began) / 60, "cpu": (time.process_time() - cpu) / 60},
            "thresholds": [corrector.threshold, corrector.edit_threshold],
            "m2": {},
        }
        say("Trained in {wall:.1f} minutes ({cpu:.1f} of CPU time).".format(**scores["minutes"]))
        for name, gold in benchmarks.items():
            score = comparing.evaluate(corrector, gold)
            low, high = scoring.interval(score.resampled())
            scores["m2"][name] = dict(
                precision=score.precision, recall=score.recall, f05=score.f, low=low, high=high
            )
            say(
                f"{name}: F0.5 {score.f:.1f} ({low:.1f} to {high:.1f}), "
                f"precision {score.precision:.1f}, recall {score.recall:.1f}"
            )
            if faultless := [sentence.text for sentence in gold if not any(sentence.edits.values())]:
                tests[f"{name} without errors"] = faultless
        scores["unchanged"] = {name: comparing.unchanged(corrector, some) for name, some in tests.items()}
        for name, (share, low, high) in scores["unchanged"].items():
            say(f"{name}: {share:.1f}% ({low:.1f} to {high:.1f}) of {len(tests[name]):,} unchanged")
        store.write_record(folder / "scores.json", scores, VERSION)
        if table:
            compared = comparing.compare(workshop, next(iter(benchmarks.values())), held, corrector).round(1)
            compared += 0.0  # no negative zero
            store.write_csv(folder / "ab.csv", compared.reset_index())
            say(f"\n{compared.to_string(na_rep='')}")
    return scores


def _find(data: Path, pattern: str) -> list[Path]:
    if not (found := sorted(data.glob(pattern))):
        raise ShitlibError(f"{data} has no file like {pattern}.")
    return found
