"""A study's model at work: headlines a second beside `transformers`, and how well it follows a text.

python benchmarks/generating.py STUDY [speed] [matching] [outside]
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import torch
from measure import real_data
from wordfreq import zipf_frequency

from shitlib import model
from shitlib.model import quality
from shitlib.model.shitifier import TEMPERATURE, TOP_P
from shitlib.model.tokeniser import END, HEADLINE
from shitlib.transformer.hardware import has_bfloat16, precision

BULK = 10_000
PEER_BATCH = 500
# Rarer than about 100 in a million words. The measure does not use the model's own choice of key words.
KEY_WORD_ZIPF = 5


def by_transformers(
    shitifier: model.Shitifier, like: pd.DataFrame, bfloat16: bool = False
) -> Callable[[int], None]:
    """Writes a number of headlines with a GPT-2 of the same size."""
    from training_peers import build

    # The peer is untrained, so it is stopped at our mean length: kinder than waiting for a batch's longest.
    encoded = shitifier.tokeniser.encode(list(like["headline"]))
    length = round(sum(len(tokens) + 1 for tokens in encoded) / len(like))
    peer = build("GPT-2", shitifier.plan.layers, shitifier.plan.width, len(shitifier.network.head)).eval()
    sampling = {"do_sample": True, "temperature": TEMPERATURE, "top_p": TOP_P, "top_k": 0}

    def write(count: int) -> None:
        for prompts in torch.full((count, 1), HEADLINE).split(PEER_BATCH):
            mask = torch.ones_like(prompts)
            with precision("cpu", bfloat16):
                peer.generate(
                    prompts, attention_mask=mask, max_new_tokens=length, pad_token_id=END, **sampling
                )

    return write


def speed(shitifier: model.Shitifier, study: Path) -> None:
    shitifier.generate(BULK // 2, seed=0)  # a warm-up, as the peer gets below
    started = time.perf_counter()
    frame = shitifier.generate(BULK, seed=1)
    ours = len(frame) / (time.perf_counter() - started)
    print(f"ours: {ours:,.0f} guarded headlines/s on {torch.get_num_threads()} threads; {frame.attrs}")
    theirs = 0.0
    for bfloat16 in {False, has_bfloat16("cpu")}:
        write = by_transformers(shitifier, frame, bfloat16)
        write(PEER_BATCH)
        started = time.perf_counter()
        write(2 * PEER_BATCH)
        theirs = max(theirs, 2 * PEER_BATCH / (time.perf_counter() - started))
    print(f"transformers: {theirs:,.0f} unguarded headlines/s; ours is {ours / theirs:.1f} times")


def matching(shitifier: model.Shitifier, study: Path) -> None:
    rows = pd.read_parquet(study / "processed" / "09_split" / "rows.parquet")
    tests = quality.line_ups(rows.query("split == 'test'"), 500)
    for rule, share in quality.matching(shitifier, tests).items():
        print(f"{share:.1%} of {len(tests)}: {rule}")


def outside(shitifier: model.Shitifier, study: Path) -> None:
    teasers = pd.read_parquet(real_data() / "headlines" / "wikinews.parquet")["teaser"].dropna()
    short = teasers.sample(60, random_state=0).tolist()
    for name, texts in {"short": short[:40], "long": [" ".join(short[i:]) for i in range(40, 50)]}.items():
        written = [
            (text, h) for text in texts for h in shitifier.generate(2, about=text, seed=len(text))["headline"]
        ]
        hits = sum(bool(_key_words(text) & _key_words(headline)) for text, headline in written)
        print(f"{name} texts: {hits} of {len(written)} hold a key word ({2 * len(texts)} asked for)")
        for text, headline in written[:10:2]:
            print(f"  {text[:90]}\n    machine-made: {headline}")


def _key_words(text: str) -> set[str]:
    return {
        word for word in re.findall(r"\b[A-ZÄÖÜ]\w{2,}", text) if zipf_frequency(word, "de") < KEY_WORD_ZIPF
    }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, matching, outside)}
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    for name in sys.argv[2:] or parts:
        parts[name](model.load(folder / "model"), folder)
