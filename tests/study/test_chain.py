"""The project's own notebooks on a user's file, from the first step to the purge, and the paper they make."""

import base64
import gzip
import json
import re
from pathlib import Path

import lxml.html
import pandas as pd
from safetensors import safe_open

from shitlib import sample

ROWS = 500
NAMES = {"Kowalczyk": "Agnieszka", "Brinkmann": "Sabine", "Zwirbelhuber": "Quendolin"}
# Cleaning strips whole tags, so this one is left open.
HOSTILE = "<iframe/src=$x"


def decoded(path):
    content = path.read_bytes()
    if content.startswith(b"PAR1"):
        return pd.read_parquet(path).to_csv()
    if path.suffix == ".safetensors":
        with safe_open(path, "numpy") as file:
            return "".join(str(json.loads(value)) for value in file.metadata().values())
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode(errors="replace")


def names_in(folder, names):
    texts = {
        path.relative_to(folder).as_posix(): decoded(path) for path in folder.rglob("*") if path.is_file()
    }
    return {(file, name) for file, text in texts.items() for name in names if name in text}


def opened(study):
    """The paper, and all the text on it, that in its figures included."""
    page = lxml.html.parse(study / "report.html").getroot()
    drawings = (base64.b64decode(image.get("src").partition(",")[2]) for image in page.iter("img"))
    texts = (part.text_content() for part in (page, *map(lxml.html.fromstring, drawings)))
    return page, " ".join(" ".join(texts).split())


def bare_headlines():
    """No teasers and no dates. Names and markup are so frequent that they would be among the top words."""
    headlines = [" ".join(line.split()) for line in sample.releases(ROWS, seed=5)["headline"].dropna()]
    headlines = [line for line in headlines if len(line) > 10]
    planted = [*(f"Hinweis von {first} {last}" for last, first in NAMES.items()), f"Code {HOSTILE} gefunden"]
    return [f"{line} – {planted[row % 8]}" if row % 8 < 4 else line for row, line in enumerate(headlines)]


def test_from_bare_headlines_to_a_paper_and_no_planted_name_survives_the_purge(
    tmp_path, monkeypatch, shitlib
):
    monkeypatch.chdir(tmp_path)
    headlines, names, study = bare_headlines(), set(NAMES), Path("data/mine")
    pd.DataFrame({"headline": headlines}).to_csv("mine.csv", index=False)

    printed = shitlib(
        "run", "--corpus", "mine.csv", "-p", "steps", 20, "-p", "n", 2, "--contact", "me@x.test"
    )
    assert printed.count("running: first run") == 12
    assert "machine" in printed.lower()
    assert shitlib("run").count("skipped: up to date") == 12
    assert {name for _, name in names_in(study, names)} == names
    assert "needs dates" in (study / "notebooks/executed/08_words.ipynb").read_text("utf-8")

    page, text = opened(study)
    assert HOSTILE in text and not page.xpath("//iframe")
    assert "invented sample" not in text and "0 have a teaser" in text
    assert [private for private in (*names, *headlines, "mine.csv", "me@x.test") if private in text] == []

    shitlib("purge", "--yes")
    assert not names_in(study, names)
    assert list((study / "figures").glob("*.png"))
    assert "machine" in shitlib("generate", "-n", 2, "--seed", 0).lower()
    assert "was purged" in shitlib("run", status=1)


def test_the_paper_numbers_every_exhibit_and_quotes_no_release(sample_study):
    page, text = opened(sample_study.folder)
    for kind, ending in (("Figure", "png"), ("Table", "csv")):
        # The companions may have run here too, but only `--all` puts them in the paper.
        count = sum(not re.match("1[2-9]", file.name) for file in sample_study.figures.glob(f"*.{ending}"))
        labels = [label for label in page.xpath("//figcaption/b/text()") if label.startswith(kind)]
        assert count > 10 and labels == [f"{kind} {n}." for n in range(1, count + 1)]
    assert {link[1:] for link in page.xpath("//a/@href")} <= set(page.xpath("//@id"))
    assert "invented sample" in text and "bits per character" in text and "Machine-made" in text
    surnames = set(sample.planted().query("kind == 'surname'")["value"])
    assert not surnames.intersection(re.findall(r"\w+", text))
    assert [line for line in sample.releases()["headline"].dropna() if len(line) > 40 and line in text] == []
