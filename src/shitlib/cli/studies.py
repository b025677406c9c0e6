"""`shitlib run`, `lab` and `purge`."""

import os
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from shitlib.errors import ShitlibError
from shitlib.study import layout, records, settings
from shitlib.study import purge as purging
from shitlib.study.layout import Study

OPTIONS = ("corpus", "source", "contact", "since", "until", "from_folder", "research", "minutes")
RESULTS = {
    "report.html": "the study as a paper",
    "generated.csv": "generated headlines",
    "model": "the trained model",
    "figures": "figures and tables",
    "notebooks/executed": "the notebooks with their outputs (private)",
}


def shown(path: Path) -> str:
    return Study(Path.cwd().resolve()).label(path)


def changes(arguments: Namespace) -> dict[str, Any]:
    """The settings that the command line names, checked."""
    given = {name.replace("-", "_"): value for name, value in getattr(arguments, "parameters", [])}
    if "study_folder" in given:
        arguments.study = given.pop("study_folder")
    given |= {name: value for name in OPTIONS if (value := getattr(arguments, name, None)) is not None}
    return settings.check(given)


def _chosen(arguments: Namespace) -> tuple[Study, dict[str, Any]]:
    wanted = changes(arguments)
    folder = layout.sample_study().folder if arguments.sample else arguments.study
    return settings.choose_study(folder, wanted, layout.latest()), wanted


def _prepared(arguments: Namespace) -> tuple[Study, settings.Settings]:
    from shitlib.study import runner

    study, wanted = _chosen(arguments)
    now = runner.prepare(study, wanted)
    layout.mark_latest(study)
    inputs = ", ".join([*map(shown, now.corpus), *now.source]) or "the invented sample"
    print(f"Study {shown(study.folder)}, on {inputs}", flush=True)
    return study, now


def _verify(arguments: Namespace) -> None:
    from shitlib.study import verify

    study, wanted = _chosen(arguments)
    if study.settings_file.is_file() and settings.load(study, wanted) != settings.load(study):
        raise ShitlibError("--verify redoes the last run as it was; apply new settings without it first.")
    print(f"Redoing {shown(study.folder)} from its records", flush=True)
    counts: Counter[str] = Counter()
    for redone in verify.verify(study):
        lines = (f"  {verdict:<9}{name}" for name, verdict in redone.verdicts.items())
        heading = redone.step + (f" ({'; '.join(redone.remarks)})" if redone.remarks else "")
        print(heading, *lines, sep="\n", flush=True)
        counts.update(redone.verdicts.values())
    given = counts.pop(verify.GIVEN, 0)
    if wrong := counts.total() - counts[verify.SAME]:
        copy = shown(verify.scratch_of(study).folder)
        raise ShitlibError(
            f"{wrong:,} of {counts.total():,} files do not agree; the second run is in {copy}."
        )
    print(
        f"All {counts.total():,} files agree in every byte."
        + f" {given} more were taken as given." * bool(given)
    )


def run(arguments: Namespace) -> None:
    from shitlib.study import paper, runner

    if arguments.verify:
        return _verify(arguments)
    study, prepared = _prepared(arguments)
    final = layout.LAST_COMPANION if arguments.all else layout.LAST_OF_CHAIN
    runner.run(study, final, arguments.force, prepared)
    with study.lock():
        paper.write(study, final)
    last = records.results(study).get("11_generate", {})
    if headlines := last.get("notes", {}).get("headlines"):
        practice = " The model learnt from the invented sample." if last["sample"] else ""
        print(f"\n{last['notes']['notice']}{practice}", *(f"  {line}" for line in headlines), sep="\n")
    print(f"\nResults are in {shown(study.folder)}:")
    for name, meaning in RESULTS.items():
        if (study.folder / name).exists():
            print(f"  {name:<20}{meaning}")
    print("For more headlines: shitlib generate")


def lab(arguments: Namespace) -> None:
    study, _ = _prepared(arguments)
    first = study.notebooks / layout.templates()[0].name
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={study.folder}"]
    command.append(f"--LabApp.default_url=/lab/tree/{study.label(first)}")
    # The trash would keep deleted notebooks, and their rows, beyond a purge.
    command.append("--FileContentsManager.delete_to_trash=False")
    command += ["--no-browser"] if arguments.no_browser else []
    command += [f"--port={arguments.port}"] if arguments.port else []
    command += ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    variables = {"SHITLIB_STUDY": str(study.folder), "JUPYTER_PREFER_ENV_PATH": "1"}
    os.execve(sys.executable, command, os.environ | variables)


def _list(plan: purging.Plan) -> None:
    groups = defaultdict(list)
    for path in plan.delete:
        groups[path.relative_to(plan.study.folder).parts[0]].append(path)
    print(f"To be deleted from {shown(plan.study.folder)}, for good:")
    for top, paths in groups.items():
        megabytes = sum(path.lstat().st_size for path in paths) / 1e6
        print(f"  {top:<20}{len(paths):>7,} file{'s' * (len(paths) > 1):<1} {megabytes:>8.1f} MB")
    if "notebooks" in groups:
        print("Any changes that you made to the study's notebooks go with them.")
    for link in (path for path in plan.delete if path.is_symlink()):
        print(f"{plan.study.label(link)} is a link; what it leads to stays: {link.resolve()}")
    for path in plan.spare:
        print(f"Your own file stays: {plan.study.label(path)}")
    print("The model, figures, report, settings and your word lists stay.")


def _agreed() -> bool:
    try:
        return input("Delete? [y/N] ").strip().lower() in ("y", "yes", "j", "ja")
    except EOFError:
        return False


def purge(arguments: Namespace) -> None:
    study = layout.named(arguments.study) or layout.latest()
    if not study.settings_file.is_file():
        raise ShitlibError(f"{study.folder} is not a study: it has no study.toml.")
    with study.lock():
        plan = purging.plan(study)
        if not plan.delete:
            print(f"Nothing private is left in {shown(study.folder)}.")
            return
        _list(plan)
        if not (arguments.yes or _agreed()):
            raise ShitlibError("Nothing was deleted; answer y, or pass --yes.")
        purging.carry_out(plan)
    print(f"Deleted {len(plan.delete):,} files.")
