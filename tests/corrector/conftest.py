import contextlib
import io
import lzma

import pytest

from shitlib import corrector
from shitlib.corrections import m2
from shitlib.corrector import __main__, scoring
from shitlib.sample import wiki


@pytest.fixture(scope="session")
def pairs():
    return wiki.planted().query("kind == 'correction'")[["before", "after"]].reset_index(drop=True)


@pytest.fixture(scope="session")
def rebuilt(tmp_path_factory, pairs):
    """The folder that the documented command fills from invented data, and what it printed."""
    data = tmp_path_factory.mktemp("data")
    (data / "falko-merlin").mkdir()
    (data / "clean").mkdir()
    (data / "misspellings").mkdir()
    benchmark = pairs[:80].copy()
    benchmark.loc[:9, "before"] = benchmark["after"]
    (data / "falko-merlin/fm-dev.m2").write_text(m2.dumps(scoring.annotate(benchmark)), "utf-8")
    # The training part overlaps the benchmark, as the real one does.
    for ending, side in (("src", "before"), ("trg", "after")):
        (data / f"falko-merlin/fm-train.{ending}").write_text("\n".join(pairs[side][70:700]), "utf-8")
    rows = (f"{title}\t{sentence}\n" for title, sentence in wiki.sentences(2000, seed=5).to_numpy())
    (data / "clean/wiki.tsv.xz").write_bytes(lzma.compress("".join(rows).encode()))
    (data / "clean/other.txt").write_text("\n".join(wiki.sentences(30, seed=6)["sentence"]), "utf-8")
    (data / "misspellings/list.txt").write_text("kirhce;kirche\n", "utf-8")
    pairs[700:800].to_csv(data / "more.csv", index=False)
    folder = data / "out"
    options = ["--extra", str(data / "more.csv"), "--tokens", "30000", "--trees", "30", "--threads", "1"]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert __main__.main([str(data), "-o", str(folder), *options]) == 0
    return folder, printed.getvalue()


@pytest.fixture(scope="session")
def small(rebuilt):
    return corrector.load(rebuilt[0])
