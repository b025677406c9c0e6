"""Speed of `revisions.find`, and its agreement with model-labelled real changes.

    python benchmarks/headline_revisions.py [speed] [test] [tuning]

A label belongs to one URL on one page of the snapshots, named by a hash of the three. The kind `none`
marks a difference that is only a badge, a byline or a title cut short.
"""

import hashlib
import sys
from pathlib import Path

import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import revisions

LANE = ["source", "url", "category"]


def snapshots(name: str) -> pd.DataFrame:
    return pd.read_parquet(real_data() / f"headlines/snapshots_{name}.parquet")


def judged(part: str) -> pd.DataFrame:
    """The labels of one part, beside what `find` makes of the sightings that were labelled."""
    labels = pd.read_csv(Path(__file__).with_name("revision_labels.csv"), dtype={"key": str})
    labels = labels[labels["part"] == part].set_index("key")
    sightings = pd.concat([snapshots("frontpages"), snapshots("rss")]).dropna(subset="url")
    lanes = sightings[LANE].drop_duplicates()
    lanes["key"] = [hashlib.sha256("|".join(lane).encode()).hexdigest()[:12] for lane in lanes.to_numpy()]
    labelled = sightings.merge(lanes[lanes["key"].isin(labels.index)])
    found = revisions.find(labelled.assign(source=labelled["key"])).set_index("source")
    return labels.join(found, rsuffix="_found").fillna({"kind_found": "none", "running_found": False})


def agreement(part: str) -> None:
    both = judged(part)
    print(pd.crosstab(both["kind"], both["kind_found"].str[:6]).to_string())
    real = both["kind"] != "none"
    for name, some in (("real changes", both[real]), ("badges, bylines and cuts", both[~real])):
        print(f"{part}, {name}: {(some['kind'] == some['kind_found']).sum()} of {len(some)} agree")
    print(pd.crosstab(both["running"][real] == 1, both["running_found"][real]).to_string())


def speed() -> None:
    sightings = snapshots("frontpages")
    took = seconds(lambda: revisions.find(sightings), repeats=2)
    print(f"{len(sightings):,} sightings: {took:.1f} s, {peak_megabytes():.0f} MB")
    found = revisions.find(sightings)
    retitled = found[found["title_changed"]]
    print(f"{len(found):,} items changed, {len(retitled)} in the title, {retitled['running'].sum()} running")


if __name__ == "__main__":
    for task in sys.argv[1:] or ["speed", "test"]:
        speed() if task == "speed" else agreement(task)
