"""`split.decontaminate` beside a plain Python set of 8-grams: speed, and planted leaks found."""

import lzma
import random
import re
import textwrap
from collections.abc import Callable

import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import split

WORD = re.compile(r"\w+")
DISGUISES: dict[str, Callable[[str], str]] = {
    "unchanged": str,
    "re-cased": str.upper,
    "re-wrapped": lambda sentence: textwrap.fill(sentence, 30, break_long_words=False),
    "other punctuation": lambda sentence: f"»{sentence.replace(',', ' –').rstrip(' .')}!«",
    "inside a paragraph": lambda sentence: f"Davor steht etwas. {sentence}\nDanach geht es weiter.",
}


def python_set(texts: list[str], benchmark: list[str], words: Callable[[str], list[str]]) -> list[bool]:
    def runs(sentence: str) -> zip:
        found = words(sentence.lower())
        return zip(*[found[shift:] for shift in range(8)], strict=False)

    known = {run for sentence in benchmark for run in runs(sentence)}
    return [not known.isdisjoint(runs(sentence)) for sentence in texts]


METHODS: dict[str, Callable[[list[str], list[str]], list[bool] | pd.Series]] = {
    "shitlib": lambda texts, benchmark: split.decontaminate(texts, benchmark)["contaminated"],
    "set, words by regex": lambda texts, benchmark: python_set(texts, benchmark, WORD.findall),
    "set, words by str.split": lambda texts, benchmark: python_set(texts, benchmark, str.split),
}


def main() -> None:
    folder = real_data() / "corrections"
    with lzma.open(folder / "clean" / "dewiki-sentences.tsv.xz", "rt", encoding="utf-8") as lines:
        texts = [line.rstrip("\n").partition("\t")[2] for line in lines]
    learners = (folder / "falko-merlin" / "fm-dev.trg").read_text(encoding="utf-8").splitlines()
    benchmark = [s for s in learners + random.Random(0).sample(texts, 2_500) if WORD.search(s)]
    short = sum(len(WORD.findall(sentence)) < 8 for sentence in benchmark)
    print(f"{len(texts):,} texts; {len(benchmark):,} benchmark sentences, {short:,} of them under 8 words")

    results = {}
    for name, method in METHODS.items():
        taken = seconds(lambda method=method: method(texts, benchmark), repeats=3)
        results[name] = {"texts/s": f"{len(texts) / taken:,.0f}", "flagged": sum(method(texts, benchmark))}
        for disguise, change in DISGUISES.items():
            results[name][disguise] = (
                f"{sum(method(list(map(change, benchmark)), benchmark)) / len(benchmark):.2%}"
            )
    print(pd.DataFrame(results).to_string())
    taken = seconds(lambda: split.decontaminate(texts * 10, benchmark))
    print(f"ten times the texts: {len(texts) * 10 / taken:,.0f} texts/s, peak {peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    main()
