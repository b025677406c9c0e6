"""How well and how fast names are removed, beside spaCy's small German model.

    python benchmarks/pseudonymising.py labels towns persons speed both scale

`persons` and `speed` need spaCy and de_core_news_sm (conda-forge: spacy-model-de_core_news_sm). If those
live in another environment, name its interpreter in SPACY_PYTHON.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import corpus, privacy

KEY = b"benchmark"
LABELS = Path(__file__).with_name("pseudonymising_labels.csv")
SENTENCES = (
    "Unfall in {} mit zwei Verletzten",
    "Ein Mann aus {} wurde verletzt.",
    "Die Polizei {} sucht Zeugen.",
    "{}: Einbruch in Kiosk",
    "Der Zug von {} nach Bonn fiel aus.",
)
# Only the recogniser runs, which is spaCy's quickest way to find names.
SPACY = """
import json, sys, time, spacy
nlp = spacy.load("de_core_news_sm", enable=["ner"])
texts = json.load(sys.stdin)
start = time.process_time()
found = [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in nlp.pipe(texts)]
json.dump([found, time.process_time() - start], sys.stdout)
"""


def spacy(texts: list[str]) -> tuple[list[list[tuple[int, int, str]]], float]:
    command = [os.environ.get("SPACY_PYTHON", sys.executable), "-c", SPACY]
    done = subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def police(rows: int | None = None) -> pd.DataFrame:
    """The corpus, or that many rows with both texts, repeating it if need be."""
    table = pd.read_parquet(real_data() / "headlines" / "police.parquet")
    if rows is None:
        return table
    table = table.dropna(subset=["headline", "teaser"]).sample(frac=1, random_state=0)
    return pd.concat([table] * -(-rows // len(table)), ignore_index=True).head(rows)


def covered(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> bool:
    """Whether every word and number between `start` and `end` lies in one of the spans."""
    words = re.compile(r"\w+").finditer(text, start, end)
    return all(any(a <= word.start() and word.end() <= b for a, b in spans) for word in words)


def labels() -> None:
    """Model-labelled rows from five offices that the rules were not written on."""
    table = police()
    offices = table[table["source"].isin(table.loc[pd.read_csv(LABELS)["row"], "source"])]
    known = privacy.localities([*offices["headline"], *offices["teaser"]])
    for batch, marked in pd.read_csv(LABELS).groupby("batch"):
        rows = table.loc[marked["row"].unique()]
        outcome = privacy.pseudonymise(rows, KEY, localities=known)
        gone, kept = [], []
        for field in ("headline", "teaser"):
            texts = rows.loc[outcome.rows.index, field]
            for (row, text), found in zip(texts.items(), privacy.spans(texts, localities=known), strict=True):
                here = marked[
                    (marked["row"] == row) & (marked["field"] == field) & (marked["kind"] != "none")
                ]
                names = list(zip(here["start"], here["end"], strict=True))
                ours = [(span.start, span.end) for span in found]
                gone += [(n.kind, covered(text, n.start, n.end, ours)) for n in here.itertuples()]
                swapped = [(span.start, span.end) for span in found if span.kind not in ("age", "date")]
                words = [word.span() for word in re.finditer(r"[^\W\d]{2,}", text)]
                kept += [not covered(text, *w, swapped) for w in words if not covered(text, *w, names)]
        counts = pd.DataFrame(gone, columns=["kind", "gone"]).groupby("kind")["gone"].agg(["sum", "count"])
        print(f"batch {batch}: {len(rows)} rows, {len(outcome.rejected)} rejected")
        print(*(f"  {kind}: {a} of {b}" for kind, (a, b) in counts.iterrows()), sep="\n")
        print(f"  spans gone {counts['sum'].sum() / len(gone):.1%} of {len(gone)}")
        print(f"  ordinary words kept {sum(kept) / len(kept):.2%} of {len(kept)}")
    rejected = privacy.pseudonymise(offices, KEY).rejected
    print(f"rejected: {len(rejected)} of all {len(offices)} rows of these offices")


def towns() -> None:
    for register in ("nrw", "de"):
        names = pd.read_csv(real_data() / "privacy" / f"{register}_municipalities.csv")["name"]
        stays = pd.Series(False, names.index)
        for sentence in SENTENCES:
            rows = privacy.pseudonymise(pd.DataFrame({"headline": names.map(sentence.format)}), KEY).rows
            for at, headline in rows["headline"].items():
                own = {word for word in re.findall(r"\w+", names[at]) if word[0].isupper()}
                stays[at] |= bool(own & set(re.findall(r"\w+", headline)))
        print(f"{register}: {(~stays).sum()} of {len(names)} towns gone in all {len(SENTENCES)} sentences")


def persons() -> None:
    """A person counts as found if every word of the name is marked, as whatever kind of name."""
    texts, names = [], []
    for line in (real_data() / "privacy" / "germeval2014_dev.tsv").read_text("utf-8").splitlines():
        if line.startswith("#"):
            texts.append("")
        elif line.strip():
            _, word, tag, *_ = line.split("\t")
            start = len(texts[-1])
            texts[-1] += word + " "
            if tag == "B-PER":
                names.append([len(texts) - 1, start, start + len(word)])
            elif tag == "I-PER":
                names[-1][2] = start + len(word)
    theirs, _ = spacy(texts)
    ours = privacy.spans(texts)
    marks = {
        "shitlib": [[(span.start, span.end) for span in found] for found in ours],
        "spaCy, any entity": [[(a, b) for a, b, _ in found] for found in theirs],
        "spaCy, persons only": [[(a, b) for a, b, kind in found if kind == "PER"] for found in theirs],
    }
    for method, spans in marks.items():
        found = sum(covered(texts[at], start, end, spans[at]) for at, start, end in names)
        print(f"{method}: recall {found / len(names):.3f} of {len(names)} persons")


def speed() -> None:
    loading = seconds(lambda: privacy.real_names(["Unfall in Köln"]))
    headlines = police()["headline"].dropna().sample(20_000, random_state=0).tolist()
    guarding = seconds(
        lambda: [privacy.real_names(headlines[at : at + 1000]) for at in range(0, 20_000, 1000)]
    )
    print(f"real_names: {loading:.2f} s to load, {len(headlines) / guarding:,.0f} headlines/s, 1,000 a call")
    rows = police(20_000)
    ours = len(rows) / seconds(lambda: privacy.pseudonymise(rows, KEY))
    theirs = 2_000 / spacy([*rows["headline"][:2_000], *rows["teaser"][:2_000]])[1]
    print(f"rows/s: shitlib {ours:,.0f}, spaCy {theirs:,.0f}, ratio {ours / theirs:.1f}")


def both(count: int = 115_000) -> None:
    rows, cleaned = police(count), []
    cleaning = seconds(lambda: cleaned.append(corpus.clean(rows).rows))
    pseudonymising = seconds(lambda: privacy.pseudonymise(cleaned[0], KEY))
    print(f"{count:,} rows: cleaning {cleaning:.1f} s, pseudonymising {pseudonymising:.1f} s")
    print(f"peak memory {peak_megabytes():,.0f} MB")


def scale() -> None:
    both(1_200_000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (labels, towns, persons, speed, both, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()
