"""`duplicates.pairs` beside MinHash libraries, `duplicates.group` on a million titles, and real reprints.

    pip install rensa datasketch
    python benchmarks/near_duplicates.py [peers] [million] [stock] [reprints]

The peers get the cheapest fair input: trigrams of case-folded words, without our other rules. Their
candidates are not verified, and their recall is against exact pairs of those same trigrams.
"""

import re
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import duplicates

WORD = re.compile(r"\w+")
PERMUTATIONS = 128
MILLION = 1_000_000


def read(name: str) -> pd.DataFrame:
    return pd.read_parquet(real_data() / f"headlines/{name}.parquet")


def real_titles() -> list[str]:
    tables = map(read, ("police", "snapshots_frontpages", "snapshots_rss"))
    titles = pd.concat(table["headline"] for table in tables).dropna().unique()
    return [title for title in titles if len(WORD.findall(title)) >= 3]


def trigrams(title: str) -> list[str]:
    words = WORD.findall(title.casefold())
    return list(map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def by_rensa(titles: list[str]) -> set[tuple[int, int]]:
    from rensa import RMinHash, RMinHashLSH

    sketches = RMinHash.from_token_sets(list(map(trigrams, titles)), PERMUTATIONS, 0)
    index = RMinHashLSH(0.7, PERMUTATIONS, 16)
    index.insert_many(sketches)
    return {
        (left, right)
        for left, found in enumerate(index.query_all(sketches))
        for right in found
        if left < right
    }


def by_datasketch(titles: list[str]) -> set[tuple[int, int]]:
    from datasketch import MinHash, MinHashLSH

    sketches = MinHash.bulk(
        ([gram.encode() for gram in trigrams(title)] for title in titles), num_perm=PERMUTATIONS
    )
    index = MinHashLSH(0.7, PERMUTATIONS)
    with index.insertion_session() as session:
        for key, sketch in enumerate(sketches):
            session.insert(key, sketch, check_duplication=False)
    return {
        (left, right) for left, sketch in enumerate(sketches) for right in index.query(sketch) if left < right
    }


def peers() -> None:
    titles = real_titles()
    ours = seconds(lambda: duplicates.pairs(titles), repeats=3)
    print(f"{len(titles):,} titles, {len(duplicates.pairs(titles)):,} pairs: {ours:.2f} s")
    plain = duplicates.pairs(" ".join(WORD.findall(title)) for title in titles)
    exact = set(zip(plain["left"], plain["right"], strict=True))
    for peer, repeats in ((by_rensa, 3), (by_datasketch, 1)):
        took, found = seconds(lambda: peer(titles), repeats), peer(titles)  # noqa: B023
        hits = len(found & exact)
        quality = f"recall {hits / len(exact):.2f}, precision {hits / len(found):.2f}"
        print(f"{peer.__name__[3:]}: {took:.2f} s, {took / ours:.1f} times ours; {quality}")


def grouping(name: str, make: Callable[[np.random.Generator], list[str]]) -> None:
    """A million titles at 20 outlets over a year."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"headline": make(random), "source": random.integers(0, 20, MILLION).astype(str)})
    table["published"] = pd.to_datetime(random.integers(0, 365 * 86_400, MILLION), unit="s", utc=True)
    dated, split = (seconds(lambda: duplicates.group(table, for_split=flag)) for flag in (False, True))  # noqa: B023
    print(f"{name}: {dated:.1f} s, for the split {split:.1f} s; peak so far {peak_megabytes():.0f} MB")


def varied(random: np.random.Generator, count: int = MILLION) -> list[str]:
    """Real titles, each about 15 times over, with one of their corpus's words appended."""
    titles = np.array(real_titles(), object)
    words = np.array(sorted({word for title in titles for word in WORD.findall(title)}), object)
    return list(random.choice(titles, count) + " " + random.choice(words, count))


def stock(random: np.random.Generator) -> list[str]:
    """A fifth each: identical; stock phrases that match, just fail to, or end in two words; real titles."""
    phrase = "Die Polizei sucht nach einem schweren Verkehrsunfall am Wochenende dringend weitere Zeugen aus"
    one, other = random.integers(0, 5000, (2, MILLION // 5))
    titles = ["Meldungen aus dem Landkreis"] * len(one)
    titles += [f"Feuerwehr rettet Katze vom Dach eines Hauses in Ort{town}" for town in range(len(one))]
    titles += [f"Einbruch in ein Wohnhaus in der Straße{street}" for street in range(len(one))]
    titles += [f"{phrase} Ort{town} Teil{part}" for town, part in zip(one, other, strict=True)]
    return titles + varied(random, MILLION - len(titles))


def reprints() -> None:
    items = duplicates.first_sightings(read("snapshots_frontpages"))
    grouped = duplicates.group(items)
    verdicts, found = duplicates.verdicts(grouped), duplicates.reprints(grouped)
    print(duplicates.thresholds(items).to_string(), verdicts["verdict"].value_counts().to_string(), sep="\n")
    near = duplicates.simhash(items["headline"], verdicts[verdicts["across"] & (verdicts["jaccard"] < 1)])
    print(f"{len(items):,} titles, {len(found):,} reprints, {found['agency'].count():,} name an agency")
    print(f"teasers agree in {found['confirmed'].sum()} of {found['confirmed'].count()}")
    print(f"SimHash finds {near['found'].sum()} of {len(near)} pairs across outlets that are not identical")


if __name__ == "__main__":
    tasks = {
        "peers": peers,
        "million": lambda: grouping("varied", varied),
        "stock": lambda: grouping("stock phrases", stock),
        "reprints": reprints,
    }
    for task in sys.argv[1:] or tasks:
        tasks[task]()
