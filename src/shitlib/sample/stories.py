"""Clean releases: when each appears, which story it tells, and who and what is named in it."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from shitlib.corpus.table import TIME_ZONE
from shitlib.sample.grammar import Scene, Texts

FIRST_DAY, END_DAY = np.datetime64("2015-01-01"), np.datetime64("2026-01-01")
WEEKDAYS = np.array(["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"], object)
# Like those of real listings, a teaser stops at the last sentence that fits.
TEASER_ROOM = (230, 270, 320, *[405] * 13)
DATA = files("shitlib.sample") / "data"


@cache
def material(name: str) -> dict[str, Any]:
    """A file of `data/`, without the blank ends of its texts."""
    return _trimmed(tomllib.loads((DATA / name).read_text(encoding="utf-8")))


def _trimmed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _trimmed(entry) for key, entry in value.items()}
    return value.strip("\n") if isinstance(value, str) else value


def catalogue() -> list[dict[str, Any]]:
    """Every story, with the defaults of its file filled in."""
    stories = []
    for name in sorted(file.name for file in (DATA / "stories").iterdir() if file.name.endswith(".toml")):
        content = material(f"stories/{name}")
        shared = {key: value for key, value in content.items() if not isinstance(value, dict)}
        stories += [shared | story | {"name": key} for key, story in content.items() if key not in shared]
    return stories


def publication_times(n: int, random: np.random.RandomState) -> pd.DatetimeIndex:
    """Office hours, fewer at weekends, and more as the years pass."""
    days = np.arange(FIRST_DAY, END_DAY)
    weights = np.linspace(1, 1.6, len(days)) * np.where(np.is_busday(days), 1, 0.55)
    minutes = random.randint(7 * 60, 19 * 60, n, dtype=np.int64).astype("timedelta64[m]")
    times = np.sort(random.choice(days, n, p=weights / weights.sum()) + minutes)
    return pd.DatetimeIndex(times.astype("datetime64[us]")).tz_localize(TIME_ZONE)


def names(n: int, random: np.random.RandomState) -> dict[str, Texts]:
    """Per row, one of everything that pseudonymising must remove. Its story may or may not use it."""
    words = material("names.toml")
    scene = Scene(n, words, {}, random)
    return {kind: scene.tell(f"{{{kind}}}") for kind in words["drawn"].split()}


def _calendar(days: np.ndarray, story: dict[str, Any]) -> dict[str, Texts]:
    if "weekdays" in story:
        days = np.busday_offset(days, 0, roll="backward", weekmask=story["weekdays"])
    iso = np.datetime_as_string(days).tolist()
    return {
        "day": WEEKDAYS[(days.astype(np.int64) + 3) % 7],
        "date": np.array([f"{day[8:]}.{day[5:7]}.{day[:4]}" for day in iso], object),
    }


def _capitalised(headline: str) -> str:
    return "".join([piece[:1].upper() + piece[1:] for piece in headline.split("^")])


def _joined(sentences: tuple[str, ...], room: int) -> str:
    teaser = ""
    for sentence in filter(None, sentences):
        if len(teaser) + len(sentence) > room:
            break
        teaser += f"{sentence[0].upper()}{sentence[1:]} "
    return teaser[:-1]


def tell(story: dict[str, Any], scene: Scene) -> tuple[list[str], list[str]]:
    """Headlines and teasers. Each line of a story's teaser is one step of the telling."""
    headlines = scene.tell(story["headline"])
    steps = [scene.tell(line).tolist() for line in story["teaser"].split("\n")]
    room = scene.random.choice(TEASER_ROOM, scene.size).tolist()
    return list(map(_capitalised, headlines)), list(map(_joined, zip(*steps, strict=True), room))


def write(
    published: pd.DatetimeIndex, named: dict[str, Texts], random: np.random.RandomState
) -> dict[str, Texts]:
    """The columns `story`, `category`, `headline` and `teaser`. Each event took place the day before."""
    stories, n = catalogue(), len(published)
    days = published.tz_localize(None).to_numpy().astype("datetime64[D]") - np.timedelta64(1, "D")
    months = days.astype("datetime64[M]").astype(np.int64) % 12 + 1
    chosen = np.zeros(n, int)
    for month in range(1, 13):
        weights = np.array([story["weight"] * (month in story.get("months", [month])) for story in stories])
        chosen[months == month] = random.choice(
            len(stories), (months == month).sum(), p=weights / weights.sum()
        )

    columns = {name: np.empty(n, object) for name in ("story", "category", "headline", "teaser")}
    for number, story in enumerate(stories):
        rows = np.flatnonzero(chosen == number)
        facts = {kind: values[rows] for kind, values in named.items()} | _calendar(days[rows], story)
        scene = Scene(len(rows), material("words.toml") | story, facts, random)
        columns["headline"][rows], columns["teaser"][rows] = tell(story, scene)
        columns["story"][rows], columns["category"][rows] = story["name"], story["category"]
    return columns
