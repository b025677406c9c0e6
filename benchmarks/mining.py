"""Speed, memory, precision and recall of mining, and the export of 15 million pairs.

    pip install mwxml wikitextparser
    python benchmarks/mining.py [speed] [peer] [memory] [precision] [recall] [export]

A label belongs to one pair, named by a hash of its two sentences. The part `test` has the pairs of every
second article of the German wiki and of the English sample, as they were mined before anyone had read them.
"""

import bz2
import csv
import difflib
import gzip
import hashlib
import io
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import corrections
from shitlib.corrections import unpacking

DATA = real_data() / "corrections"
GERMAN = DATA / "history/de-raumzeitlabor-a.xml.bz2"
CHAMORRO = DATA / "history/chwiki-pages-meta-history.xml.7z"
ENGLISH = [DATA / "history/enwiki-20140102.tiny.xml.gz", DATA / "history/enwiki-sample.xml.bz2"]


def mine(dump: Path) -> pd.DataFrame:
    return corrections.mine(dump, progress=False)


def rate(dump: Path, call=mine, repeats: int = 3) -> float:
    return sum(map(len, unpacking.blocks(dump))) / 1e6 / seconds(lambda: call(dump), repeats)


def speed(folder: Path) -> None:
    content = b"".join(unpacking.blocks(GERMAN))
    (folder / "german.xml").write_bytes(content)
    (folder / "german.xml.gz").write_bytes(gzip.compress(content, 1))
    for dump in (folder / "german.xml", folder / "german.xml.gz", GERMAN, CHAMORRO, ENGLISH[0]):
        print(f"{dump.name}: {rate(dump):.0f} MB of XML a second, {len(mine(dump))} pairs")


def usual_way(dump: Path) -> int:
    """Plain text of each revision, and a diff of its sentences. It applies no filter."""
    import mwxml
    import wikitextparser

    count = 0
    for page in mwxml.Dump.from_file(io.BytesIO(bz2.decompress(dump.read_bytes()))):
        old: list[str] = []
        for revision in page if page.namespace == 0 else ():
            try:
                new = re.split(r"(?<=[.!?])\s+|\n+", wikitextparser.parse(revision.text or "").plain_text())
            except (IndexError, AttributeError, ValueError):  # it fails on some broken tables
                continue
            count += sum(
                step[0] == "replace" for step in difflib.SequenceMatcher(None, old, new).get_opcodes()
            )
            old = new
    return count


def peer(_: Path) -> None:
    own, other = rate(GERMAN), rate(GERMAN, usual_way, 1)
    print(
        f"bz2, MB a second: shitlib {own:.1f}, mwxml with wikitextparser {other:.2f}: {own / other:.0f} times"
    )


def apart(function, *arguments):
    """In a process of its own, since peak memory never falls."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def _mined(dump: Path, folder: Path) -> str:
    report = corrections.mine_parts(dump, folder, progress=False)
    return f"{report['pairs'].sum():,} pairs, {peak_megabytes():.0f} MB"


def memory(folder: Path) -> None:
    dump = folder / "long.xml.bz2"
    head, page, pages = b"".join(unpacking.blocks(GERMAN)).partition(b"<page>")
    stream = bz2.compress(page + pages.rpartition(b"</mediawiki>")[0])
    for times in (1, 10):
        dump.write_bytes(bz2.compress(head) + stream * times + bz2.compress(b"</mediawiki>"))
        print(f"{times * len(pages) / 1e6:.0f} MB of XML: {apart(_mined, dump, folder / 'mined')}")


def key(before: str, after: str) -> str:
    return hashlib.sha256(f"{before}\n{after}".encode()).hexdigest()[:12]


def precision(_: Path) -> None:
    labels = pd.read_csv(Path(__file__).with_name("mining_labels.csv"), dtype={"key": str}).set_index("key")
    found = pd.concat(map(mine, [GERMAN, *ENGLISH]))
    keys = pd.Index(list(map(key, found["before"], found["after"])))
    test = labels[labels["part"] == "test"]
    samples = {
        "test, as first mined": test,
        "test, still mined": test[test.index.isin(keys)],
        "100 of all now mined": labels.reindex(keys).sample(100, random_state=0),
    }
    for name, some in samples.items():
        unlabelled = some["correction"].isna().sum()
        print(
            f"{name}: {some['correction'].sum():.0f} of {len(some)} are corrections, {unlabelled} unlabelled"
        )


def verdict(before: str, after: str) -> str:
    found = corrections.verdict(before, after)
    return "kept" if found in corrections.KINDS else found


def recall(_: Path) -> None:
    """Errors that Wikipedia's editors mended, offered as edits without a comment, and then backwards."""
    listed = corrections.confusions.read(DATA / "misspellings/dewiki-curated-misspellings.txt")
    wrong = dict(zip(listed["right"], listed["wrong"], strict=True))
    typos = {}
    for sentence in corrections.read_sentences(DATA / "clean/klexikon-sentences.tsv.xz")["sentence"]:
        for word in sentence.split():
            if (typo := wrong.get(word.lower())) and word.lower() not in typos:
                spelt = typo.capitalize() if word[0].isupper() else typo
                typos[word.lower()] = f" {sentence}".replace(f" {word} ", f" {spelt} ", 1)[1:], sentence
    with (DATA / "misspellings/dewiki-real-word-errors.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        real = [
            (r["sentence"], re.sub(rf"\b{re.escape(r['wrong'])}\b", r["right"], r["sentence"], count=1))
            for r in rows
        ]
    for name, pairs in {"listed misspellings": list(typos.values()), "real-word errors": real}.items():
        pairs = [pair for pair in pairs if pair[0] != pair[1]]
        forwards = Counter(verdict(*pair) for pair in pairs)
        backwards = sum(verdict(after, before) == "kept" for before, after in pairs)
        print(f"{name}: {forwards['kept']} of {len(pairs)} kept, backwards {backwards}; {dict(forwards)}")


def _exported(path: Path, count: int) -> str:
    clean = corrections.read_sentences(DATA / "clean/klexikon-sentences.tsv.xz")["sentence"][:60_000]
    made = corrections.Noise().pairs(clean)
    chance = random.Random(0)
    frames = (
        made.iloc[start : start + 20_000]
        for start in (chance.randrange(40_000) for _ in range(count // 20_000))
    )
    took = seconds(
        lambda: corrections.export(frames, path, source="noise", licence="CC BY-SA", progress=False)
    )
    size = path.stat().st_size / 1e9
    path.unlink()
    return (
        f"{count:,} pairs as {path.suffix}: {took:.1f} s, {size:.2f} GB, {peak_megabytes():.0f} MB of memory"
    )


def export(folder: Path) -> None:
    for ending in (".parquet", ".jsonl"):
        for count in (1_500_000, 15_000_000):
            print(apart(_exported, folder / f"pairs{ending}", count))


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (speed, peer, memory, precision, recall, export)}
    mine(ENGLISH[0]), mine(GERMAN)  # the vocabularies are built once per machine
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or tasks:
            tasks[name](Path(scratch))
