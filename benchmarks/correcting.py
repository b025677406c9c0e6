"""The corrector beside hunspell: M2 score, speed, and what it does for native writers' errors.

    python benchmarks/correcting.py [OUT]

OUT is the folder that `python -m shitlib.corrector` wrote. hunspell and its dictionary de_DE are the Debian
packages hunspell and hunspell-de-de; without them, that part is left out.
"""

import csv
import os
import shutil
import subprocess
import sys

import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import corrections, corrector
from shitlib.corrections import m2


def hunspell(benchmark: list[m2.Sentence]) -> None:
    """Its first suggestion for each word of three or more letters; every distinct word is asked once."""
    words = sorted({word for s in benchmark for word in s.tokens if len(word) > 2 and word.isalpha()})
    command, before = ["hunspell", "-a", "-i", "utf-8", "-d", "de_DE"], os.times().children_user
    answer = subprocess.run(
        command, input="\n".join(words), capture_output=True, encoding="utf-8", check=True
    )
    spent = os.times().children_user - before
    lines = (line for line in answer.stdout.splitlines() if line.startswith("&"))
    first = {line.split()[1]: line.partition(": ")[2].split(", ")[0] for line in lines}
    outputs = [" ".join(first.get(word, word) for word in sentence.tokens) for sentence in benchmark]
    score = corrector.score(outputs, benchmark)
    print(f"hunspell: F0.5 {score.f:.1f}, {len(benchmark) / spent:,.0f} sentences a second")


def main() -> None:
    data = real_data() / "corrections"
    benchmark = m2.read(data / "falko-merlin/fm-dev.m2")
    if shutil.which("hunspell"):
        hunspell(benchmark)
    if len(sys.argv) < 2:
        return
    loaded: list[corrector.Corrector] = []
    print(f"loading: {seconds(lambda: loaded.append(corrector.load(sys.argv[1]))):.1f} s")
    model, sentences = loaded[0], [sentence.text for sentence in benchmark]
    print(f"corrector: {len(sentences) / seconds(lambda: model.correct(sentences)):,.0f} sentences a second")
    print(f"one at a time: {10 * seconds(lambda: [model.correct(s) for s in sentences[:100]]):.0f} ms each")
    print(f"peak memory: {peak_megabytes():,.0f} MB")

    rows = pd.read_csv(data / "misspellings/dewiki-real-word-errors.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    mended = [
        r.sentence[: r.offset] + r.sentence[r.offset :].replace(r.wrong, r.right, 1)
        for r in rows.itertuples()
    ]
    clean = corrections.read_sentences(data / "clean/ud-gsd-dev-test.txt", as_is=True)["sentence"]
    slips = corrections.Noise(mix={"typo": 1}, rate=0.05).pairs(clean[clean.eq(model.correct(clean))][:600])
    native = {
        "keyboard slips put into sentences it had left alone": slips,
        "real-word errors in Wikipedia": pd.DataFrame({"before": rows["sentence"], "after": mended}),
        "mined wiki pairs": corrections.mine(data / "history/de-raumzeitlabor-a.xml.bz2"),
    }
    for name, pairs in native.items():
        score = corrector.evaluate(model, pairs)
        print(f"{name} ({len(pairs)}): P {score.precision:.0f}, R {score.recall:.0f}, F0.5 {score.f:.0f}")


if __name__ == "__main__":
    main()
