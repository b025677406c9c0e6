"""What a paper says in its own words, computed from the steps' results. Any step may be missing."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

Results = Mapping[str, Mapping[str, Any]]

MODEL, NETWORK = "Shitifier", "transformer alone"
FUNNEL_COLUMNS = ["step", "rule", "rows_in", "changed", "dropped"]


@dataclass(frozen=True)
class Origin:
    """How a study was made, as far as that may be published."""

    credits: Sequence[str] = ()
    companions: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those that differ from their default. None stands for a value that is withheld."""
    inputs: Sequence[tuple[str, str]] = ()
    """For each input file, the setting that names it and its SHA-256."""
    versions: Mapping[str, str] = field(default_factory=dict)

    @property
    def command(self) -> str:
        words = ["shitlib run", *(["--all"] if self.companions else [])]
        for name, value in self.settings.items():
            words.append(f"-p {name} {name.upper() if value is None else shlex.quote(str(value))}")
        return " ".join(words)


def number(value: float, decimals: int = 0) -> str:
    return "" if pd.isna(value) else f"{value:z,.{decimals}f}"


def notes(results: Results, step: str) -> Mapping[str, Any]:
    found: Mapping[str, Any] = results.get(step, {}).get("notes", {})
    return found


def bare(finding: str) -> str:
    """Without the label that it may carry in its notebook."""
    return finding.removeprefix("**Finding.** ")


def title(step: str) -> str:
    return step[3:].replace("_", " ").capitalize()


def is_invented(results: Results) -> bool:
    return any(result.get("sample") for result in results.values())


def figures(results: Results, step: str) -> dict[str, str]:
    """The numbers that `step` noted. Its other notes are text that nobody meant for a page."""
    noted = {name: value for name, value in notes(results, step).items() if type(value) in (int, float)}
    return {name.replace("_", " "): number(value, 3 * (value % 1 > 0)) for name, value in noted.items()}


def rules(results: Results) -> pd.DataFrame:
    """Every rule of the chain that changed or dropped a row."""
    lines = [
        {"step": title(step), **line} for step, result in results.items() for line in result.get("funnel", [])
    ]
    table = pd.DataFrame(lines, columns=FUNNEL_COLUMNS)
    return table[table["changed"] + table["dropped"] > 0]


def funnel(results: Results) -> pd.DataFrame:
    """A line per step that can drop rows, down to those that the model is trained on."""
    stages = [
        (title(step), lines[0]["rows_in"], {line["rule"]: line["dropped"] for line in lines})
        for step, result in results.items()
        if (lines := result.get("funnel"))
    ]
    if parts := notes(results, "09_split").get("rows"):
        reasons = {"excluded": "may not be trained on", "validation": "validation", "test": "test"}
        stages.append(("Split", sum(parts.values()), {why: parts[part] for part, why in reasons.items()}))
    table = []
    for name, rows_in, counts in stages:
        gone, why = sum(counts.values()), "; ".join(f"{rule}: {n:,}" for rule, n in counts.items() if n)
        table.append((name, rows_in, gone, rows_in - gone, why))
    return pd.DataFrame(table, columns=["step", "rows_in", "set_aside", "rows_out", "reasons"])


def comparison(results: Results, folder: Path) -> str:
    """The model against the best of its baselines, whichever way that went."""
    table = results.get("10_train", {}).get("tables", {}).get("scores")
    if not table:
        return ""
    scores = pd.read_csv(folder / table["file"], index_col=0).sort_values("bits_per_char").to_dict("index")
    rival = next(name for name in scores if name not in (MODEL, NETWORK))
    ours, theirs = scores[MODEL], scores[rival]
    if ours["high"] < theirs["low"]:
        verdict = "so the model is clearly ahead"
    elif ours["low"] > theirs["high"]:
        verdict = "so counting is clearly ahead"
    else:
        verdict = "and their 95% intervals overlap"
    return (
        f"On held-out headlines the model needs {ours['bits_per_char']:.3f} bits per character. The best "
        f"baseline that only counts ({rival}) needs {theirs['bits_per_char']:.3f}, {verdict}."
    )


def abstract(results: Results, folder: Path) -> str:
    sentences = ["We ask how well a small transformer, trained from scratch, learns to write headlines."]
    stages = funnel(results)
    if len(stages):
        kind = "invented" if is_invented(results) else "collected"
        sentences.append(
            f"Of {stages['rows_in'].iloc[0]:,} {kind} rows, {stages['rows_out'].iloc[-1]:,} remain for "
            "training once they are cleaned, pseudonymised and split."
        )
    if similar := notes(results, "09_split").get("similar_in_training"):
        sentences.append(
            f"A split row by row would leave {similar['row by row']:.1%} of the held-out headlines with the "
            f"same or a similar one in training; ours leaves {similar['by bundle']:.1%}."
        )
    sentences.append(comparison(results, folder))
    if quality := notes(results, "11_generate").get("quality"):
        sentences.append(
            f"Of the headlines that it drafts, {quality['new drafts']:.0%} are not copies of a training "
            "text, and a guard holds back copies and the real names it knows."
        )
    return " ".join(filter(None, sentences))
