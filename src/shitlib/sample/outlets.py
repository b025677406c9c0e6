"""Invented outlets, polled for seven weeks, with planted reprints, retellings, edits and tickers."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import pandas as pd

from shitlib.corpus.table import TIME_ZONE, complete
from shitlib.sample.stories import material

START = pd.Timestamp("2025-03-03", tz=TIME_ZONE)
# Every town has the same kinds of news, so each gets its own day, further apart than a date window.
TOWN_HOURS = 96
POLL_HOURS = 2
SHOWN_HOURS = 20
_CHANGES = (
    "formal", "tippfehler", "erweiterung", "kuerzung", "kopfwechsel", "umformulierung", "umformulierung",
    "neufassung", "zurueckgenommen", "teaser", "slug", "badge", "two pages",
)  # fmt: skip


@dataclass
class _Item:
    story: int
    source: str
    role: str
    hour: float
    titles: list[str]
    teasers: list[str] = field(default_factory=list)
    change: str | None = None


def sightings(seed: int = 0) -> pd.DataFrame:
    """One row per item, page and poll: the table's columns, with the page as `category`, and `fetched_at`."""
    rows = [row for number, item in enumerate(_items(seed)) for row in _polled(number, item)]
    table = pd.DataFrame(
        rows, columns=["source", "published", "fetched_at", "category", "headline", "teaser", "url"]
    )
    for name in ("published", "fetched_at"):
        table[name] = START + pd.to_timedelta((table[name] * 60).round(), unit="min")
    return complete(table.sort_values(["fetched_at", "source"], kind="stable", ignore_index=True))


def planted(seed: int = 0) -> pd.DataFrame:
    """One row per item of `sightings(seed)`, under its last `url`: its `story`, `role` and `change`.

    An `original` may be followed by a `reprint`, a `retelling` in other words, a `rerun` at the same outlet
    on the next day, or a `late` reprint. A change is a kind of revision, `ticker` or `figures` for a running
    update, `teaser` or `slug`, or one of `badge` and `two pages`, which only look like edits.
    """
    rows = [
        (item.source, _url(number, item, late=True), item.titles[-1], item.story, item.role, item.change)
        for number, item in enumerate(_items(seed))
    ]
    return pd.DataFrame(rows, columns=["source", "url", "headline", "story", "role", "change"])


def _items(seed: int) -> list[_Item]:
    data = material("outlets.toml")
    dice, outlets = random.Random(seed), data["outlets"]
    items: list[_Item] = []
    for number, (town, template) in enumerate(product(data["towns"], data["stories"])):
        story = {name: text.format(town=town) for name, text in template.items() if name != "teasers"}
        teasers = [teaser.format(town=town) for teaser in template["teasers"]]
        hour = data["towns"].index(town) * TOWN_HOURS + dice.uniform(0, 24)
        items += _coverage(number, hour, story, teasers, outlets, dice)
    for number, town in enumerate(data["towns"][:6], items[-1].story + 1):
        states = [
            data["ticker"]["title"].format(town=town, state=state) for state in data["ticker"]["states"]
        ]
        counts = [title.format(town=town) for title in data["count"]["titles"]]
        change, titles = ("ticker", states) if number % 2 else ("figures", counts)
        items.append(
            _Item(
                number,
                dice.choice(list(outlets)),
                "original",
                data["towns"].index(town) * TOWN_HOURS,
                titles,
                [],
                change,
            )
        )
    return items


def _coverage(
    number: int,
    hour: float,
    story: dict[str, str],
    teasers: list[str],
    outlets: dict[str, Any],
    dice: random.Random,
) -> Iterator[_Item]:
    """One story at one to four outlets."""
    lags = sorted((dice.expovariate(1 / own["delay"]) % 20, name) for name, own in outlets.items())
    first, *others = sorted(dice.sample(lags, dice.choice([1, 1, 2, 2, 3, 4])))

    def framed(source: str, title: str) -> str:
        return f"{story['section']}: {title}" if outlets[source]["head"] else title

    item = _Item(
        number, first[1], "original", hour + first[0], [framed(first[1], story["title"])], teasers[:1]
    )
    if not others:
        item.change = dice.choice(_CHANGES)
        item.titles = _edited(item.change, item.titles[0], story, framed(first[1], story["reworded"]))
        item.teasers = teasers if item.change == "teaser" else teasers[:1]
    elif dice.random() < 0.15:
        yield _Item(number, item.source, "rerun", item.hour + 25, item.titles, item.teasers)
    yield item
    roles = dice.sample(["reprint"] * 6 + ["retelling", "late"], len(others))
    for (lag, source), role in zip(others, roles if dice.random() < 0.6 else ["retelling"], strict=False):
        title = story["retold"] if role == "retelling" else story["title"]
        if role == "reprint":
            title = dice.choice(
                ["{}", "{}", "+++ Eil +++ {}", "{} – Video", "Kurios: {}", "{} (mit Fotos)"]
            ).format(title)
        # Most desks write their own teaser under the agency's title.
        teaser = teasers[0] if role == "reprint" and dice.random() < 0.2 else teasers[1]
        yield _Item(
            number, source, role, hour + lag + 100 * (role == "late"), [framed(source, title)], [teaser]
        )


def _edited(change: str, title: str, story: dict[str, str], reworded: str) -> list[str]:
    longest = max(story["title"].split(), key=len)
    slip = longest[:2] + longest[3] + longest[2] + longest[4:] if longest[2] != longest[3] else longest[:-1]
    longer = f"{title} – das sagen die Anwohner"
    return {
        "formal": [f"{title}!", title],
        "tippfehler": [title.replace(longest, slip), title],
        "erweiterung": [title, longer],
        "kuerzung": [longer, title],
        "kopfwechsel": [f"Aus der Region: {story['title']}", f"{story['section']}: {story['title']}"],
        "umformulierung": [title, reworded],
        "neufassung": [title, story["retold"]],
        "zurueckgenommen": [title, reworded, title],
        "badge": [title, f"S+ {title}"],
        "two pages": [title, story["retold"]],
    }.get(change, [title])


def _polled(number: int, item: _Item) -> Iterator[tuple[str, float, int, str, str, str | None, str]]:
    first = (int(item.hour) // POLL_HOURS + 1) * POLL_HOURS
    for hour in range(first, first + SHOWN_HOURS, POLL_HOURS):
        age = (hour - first) / SHOWN_HOURS
        teaser = item.teasers[int(age * len(item.teasers))] if item.teasers else None
        url = _url(number, item, late=age > 0.5) + ("?utm_source=feed" if hour % 6 == 0 and age < 0.5 else "")
        pages = {"start": item.titles[int(age * len(item.titles))]}
        if item.change == "two pages":
            pages = dict(zip(("start", "region"), item.titles, strict=True))
        for page, title in pages.items():
            yield item.source, item.hour, hour, page, title, teaser, url


def _url(number: int, item: _Item, late: bool) -> str:
    slug = "bericht" if late and item.change in ("slug", "neufassung") else "meldung"
    return f"https://{item.source}/{slug}-{4_100_001 + number}"
