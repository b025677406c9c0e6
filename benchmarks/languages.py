"""The language detector beside eldc, lingua and py3langid.

python benchmarks/languages.py [accuracy] [speed] [start] [tagging] [screening]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable

import numpy as np
import pandas as pd
from measure import real_data, seconds

from shitlib import language

Detect = Callable[[list[str]], object]
KINDS = ["word", "pair", "first5", "sentence"]
# These two peers call Norwegian Bokmål "no".
THEIR_CODES = ["no" if code == "nb" else code for code in language.LANGUAGES]
SLOW_PEERS_SEE = 20  # every 20th text, when timed


def short_texts() -> pd.DataFrame:
    return pd.read_parquet(real_data() / "language" / "short_texts.parquet")


def by_eldc() -> Detect:
    import eldc

    eldc.init()
    eldc.set_languages(THEIR_CODES)
    return lambda texts: list(map(eldc.detect, texts))


def detectors() -> dict[str, Detect]:
    """Each restricted to the same 20 languages, on one thread."""
    import lingua
    import py3langid

    py3langid.set_languages(THEIR_CODES)
    theirs = [lingua.IsoCode639_1.from_str(code) for code in language.LANGUAGES]
    model = lingua.LanguageDetectorBuilder.from_iso_codes_639_1(*theirs).build()

    def by_lingua(texts: list[str]) -> list[str]:
        answers = map(model.detect_language_of, texts)
        return [answer.iso_code_639_1.name.lower() if answer else "und" for answer in answers]

    return {
        "shitlib": lambda texts: language.detect(texts)["language"],
        "eldc": by_eldc(),
        "lingua": by_lingua,
        "py3langid": lambda texts: [py3langid.classify(text)[0] for text in texts],
    }


def accuracy() -> None:
    table = short_texts()
    texts = table["text"].tolist()
    said = pd.DataFrame({name: detect(texts) for name, detect in detectors().items()}).replace("no", "nb")
    right = said.eq(table["language"], axis=0)
    print((100 * right.groupby(table["kind"]).mean().T[KINDS]).round(2))
    ours = pd.DataFrame({"confidence": language.detect(texts)["confidence"], "right": right["shitlib"]})
    bins = ours.groupby(pd.cut(ours["confidence"], np.linspace(0, 1, 11), include_lowest=True))
    gaps = (bins["confidence"].sum() - bins["right"].sum()).abs()
    print(f"expected calibration error, ten bins: {100 * gaps.sum() / len(ours):.2f} points")
    for recase in (str.upper, str.lower):
        changed = language.detect(map(recase, texts))["language"] != said["shitlib"]
        print(f"answers changed by {recase.__name__}: {changed.sum()}")


def speed() -> None:
    column = short_texts()["text"]
    texts, peers = column.tolist(), detectors()
    rates = dict.fromkeys(peers, 0.0)
    # Turns, so that a busy spell of the machine hits all alike.
    for _ in range(4):
        for name, detect in peers.items():
            fast = name in ("shitlib", "eldc")
            own = texts if fast else texts[::SLOW_PEERS_SEE]
            rates[name] = max(rates[name], len(own) / seconds(lambda d=detect, t=own: d(t), 5 if fast else 1))
    rates["shitlib, from a column"] = len(texts) / seconds(lambda: language.detect(column), 20)
    tenfold = texts * 10
    rates["shitlib, ten times as many"] = len(tenfold) / seconds(lambda: language.detect(tenfold), 3)
    for name, rate in rates.items():
        print(f"{name:28}{rate:12,.0f} texts/s {rate / rates['eldc']:8.3f} x eldc")
    single = seconds(lambda: [language.detect([text]) for text in texts[::40]], 5) / len(texts[::40])
    print(f"one call on one text: {1e6 * single:.0f} µs")


# Linux hands a parent's peak on to its child, so `start` runs before anything large is loaded.
FRESH_PROCESS = """
import time
from measure import peak_megabytes
begun = time.process_time()
from shitlib import language
imported = time.process_time() - begun
language.detect(["Stalker festgenommen"])
loaded = time.process_time() - begun
language.detect(["Polizei sucht Zeugen nach einem Unfall"] * 80_000)
print(f"{loaded:.2f} s, of which imports {imported:.2f} s; peak {peak_megabytes():.0f} MB after 80,000 texts")
"""


def start() -> None:
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "SHITLIB_CACHE": empty, "NUMBA_CACHE_DIR": empty}
        for run in ("first use", "cached", "cached", "cached"):
            print(run, end=": ", flush=True)
            command = [sys.executable, "-c", FRESH_PROCESS]
            subprocess.run(command, env=environment, cwd=os.path.dirname(__file__), check=True)


def tagging() -> None:
    """Posts with an even number served for tuning, those with an odd one for testing only."""
    tokens = pd.read_parquet(real_data() / "language" / "denglisch_tokens.parquet")
    sentences = tokens.groupby("sentence", sort=False)["text"].agg(list)
    tokens["tag"] = [code for tags in language.tag(sentences) for code in tags]
    labelled = tokens[tokens["language"].isin(["de", "en"])]
    for half, own in labelled.groupby(np.where(labelled["post"] % 2, "test", "tuning")):
        right = own["tag"] == own["language"]
        print(f"{half} half: {100 * right.mean():.2f}% of {len(own):,} tokens", end="")
        for unit in ("post", "sentence"):
            fewer = own.groupby([unit, "language"])["tag"].transform("size") * 2
            minority = fewer <= own.groupby(unit)["tag"].transform("size")
            print(f", {100 * right[minority].mean():.2f}% of the {unit}'s minority language", end="")
        kinds = own.groupby("sentence")[["language", "tag"]].nunique()
        print(f", {100 * (kinds['tag'][kinds['language'] == 1] > 1).mean():.2f}% of unmixed sentences split")
    news = pd.read_parquet(real_data() / "headlines" / "wikinews.parquet")["headline"]
    split = [len(set(tags)) > 1 for tags in language.tag(news.str.split())]
    print(f"Wikinews headlines split: {100 * np.mean(split):.2f}%")


def screening() -> None:
    for path in sorted((real_data() / "headlines").glob("*.parquet")):
        rows = pd.read_parquet(path, columns=["headline", "teaser"])
        rows = rows.dropna(subset="headline").drop_duplicates("headline")
        lost = [len(language.screen(table).rejected) for table in (rows, rows[["headline"]])]
        print(
            f"{path.stem}: of {len(rows):,} distinct headlines, {lost[0]} rejected, {lost[1]} without teasers"
        )
    texts = short_texts().rename(columns={"text": "headline"}).query("language != 'de'")
    caught = pd.Series(texts.index.isin(language.screen(texts).rejected.index), texts.index)
    origin = np.where(texts["language"] == "en", "English rejected, %", "others rejected, %")
    print((100 * caught.groupby([origin, texts["kind"]]).mean().unstack()[KINDS]).round(1))


if __name__ == "__main__":
    for part in (start, accuracy, speed, tagging, screening):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
