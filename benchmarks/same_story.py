"""Speed and reproducibility of the encoder, and the cosine threshold on model-labelled real pairs.

    python benchmarks/same_story.py [speed] [threshold]

Downloads the default model. `threshold` encodes about 3,100 titles; SHITLIB_VECTORS may name
a file to keep their vectors in.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from measure import real_data, seconds
from transformers import AutoModel, AutoTokenizer

from shitlib import duplicates, embeddings, revisions
from shitlib.embeddings.encoder import Encoder

BANDS = [0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 1.01]


def titles(name: str) -> pd.DataFrame:
    sightings = pd.read_parquet(real_data() / f"headlines/snapshots_{name}.parquet")
    return (
        duplicates.first_sightings(sightings).sort_values("fetched_at", kind="stable").drop_duplicates("url")
    )


def candidates() -> pd.DataFrame:
    """Pairs across outlets that are no duplicates, from one day of front pages and eight of feeds."""
    pages, feeds = titles("frontpages"), titles("rss")
    pages, feeds = (
        pages[pages["fetched_at"].str.startswith("2025-12-30")],
        feeds[feeds["fetched_at"] < "2026-08-09"],
    )
    table = pd.concat([pages, feeds])
    pairs = embeddings.same_story(table, BANDS[0], cache=os.environ.get("SHITLIB_VECTORS"))
    print(f"{len(table):,} titles; {pairs['duplicate'].sum()} pairs are duplicates")
    pairs = pairs[~pairs["duplicate"]]
    urls = table["url"].to_numpy()
    keys = [
        hashlib.sha256(f"{one} {other}".encode()).hexdigest()[:12]
        for one, other in zip(urls[pairs["left"]], urls[pairs["right"]], strict=True)
    ]
    return pairs.assign(key=keys, band=pd.cut(pairs["cosine"], BANDS, right=False))


def threshold() -> None:
    """Each band of cosines was sampled alike, so a label stands for its band's share of all pairs."""
    pairs = candidates()
    labelled = pairs.merge(pd.read_csv(Path(__file__).with_name("story_labels.csv"), dtype={"key": str}))
    bands = labelled.groupby("band")["same"].agg(labels="size", same="sum")
    bands = bands.assign(pairs=pairs["band"].value_counts())[::-1]
    true = (bands["pairs"] * bands["same"] / bands["labels"]).cumsum()
    print(
        bands.assign(precision=true / bands["pairs"].cumsum(), recall=true / true.max()).round(2).to_string()
    )


def padded_peer() -> Callable[[list[str]], np.ndarray]:
    """Plain `transformers`, with every text padded to 128 tokens, which also makes its bits repeatable."""
    tokenizer = AutoTokenizer.from_pretrained(embeddings.locate())
    plain = AutoModel.from_pretrained(embeddings.locate()).eval()

    @torch.inference_mode()
    def padded(texts: list[str]) -> np.ndarray:
        tokens = tokenizer(texts, padding="max_length", max_length=128, truncation=True, return_tensors="pt")
        summed = (plain(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(summed).numpy()

    return padded


def speed() -> None:
    torch.set_num_threads(1)
    encoder = Encoder(embeddings.locate())
    padded = padded_peer()

    def ours(texts: list[str]) -> dict[str, bytes]:
        batches = encoder.encode(texts)
        return {text: vector.tobytes() for batch in batches for text, vector in zip(*batch, strict=True)}

    for name in ("frontpages", "rss"):
        texts = (
            titles(name)["headline"]
            .map(revisions.bare)
            .drop_duplicates()
            .sample(500, random_state=0)
            .tolist()
        )
        vectors, reference = ours(texts[:64]), padded(texts[:16])
        fast = len(texts) / seconds(lambda: ours(texts))  # noqa: B023
        slow = 96 / seconds(lambda: [padded(texts[at : at + 32]) for at in (0, 32, 64)])  # noqa: B023
        length = np.mean([len(ids) for ids in encoder.tokenizer(texts)["input_ids"]])
        print(f"{name}, {length:.1f} tokens: {fast:.0f}/s, padded {slow:.1f}/s: {fast / slow:.1f} times")
        alone = sum(ours([text])[text] == vectors[text] for text in texts[:64])
        torch.set_num_threads(3)
        mixed = ours(texts[:128][::-1])
        torch.set_num_threads(1)
        gap = abs(
            np.frombuffer(b"".join(vectors[text] for text in texts[:16]), np.float32) - reference.ravel()
        ).max()
        threaded = sum(mixed[text] == vectors[text] for text in vectors)
        print(f"  same bits: alone {alone}/64, reversed on 3 threads {threaded}/64; gap to padded {gap:.0e}")


if __name__ == "__main__":
    for task in sys.argv[1:] or ["speed", "threshold"]:
        {"speed": speed, "threshold": threshold}[task]()
