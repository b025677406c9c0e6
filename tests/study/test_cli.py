import csv
import subprocess
import sys
import threading
import time
import warnings
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import shitlib as package
from shitlib import web
from shitlib.study import Study, settings

FEED = """<?xml version="1.0"?><rss version="2.0"><channel><title>Amt</title>
<item><title>Kuh auf der Autobahn</title><guid>1</guid></item>
<item><title>=Hund fährt Bus</title><guid>2</guid></item></channel></rss>"""


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "shitlib", "run", "--help"], capture_output=True, text=True
    )
    assert "shitlib run --corpus" in done.stdout
    assert not [name for name in ("pandas", "numpy", "pydantic", "papermill") if name in done.stderr]


@pytest.fixture
def asked(chain, shitlib, monkeypatch):
    """What the command asks of a stand-in model that knows only two headlines."""
    calls = {}

    def generate(n, **options):
        calls.update(options, n=n)
        if n > 2:
            warnings.warn(f"Found only 2 of {n} headlines.", stacklevel=1)
        return pd.DataFrame({"headline": ["=Bär gesichtet", "Zaun weg"][:n], "notice": "Machine-made."})

    def load(folder):
        calls["folder"] = folder
        return SimpleNamespace(generate=generate)

    monkeypatch.setitem(vars(package), "model", SimpleNamespace(load=load))
    shitlib("run", "--corpus", "police.txt")
    return calls


def test_generate_uses_the_model_that_was_trained_last(asked, shitlib):
    Path("post.txt").write_bytes("Über Bären".encode("cp1252"))
    printed = shitlib("generate", "-n", 3, "--about-file", "post.txt", "--top-p", 0.9, "--seed", 4)
    folder = Path("data/police/model").resolve()
    assert asked == {"folder": folder, "n": 3, "about": "Über Bären", "top_p": 0.9, "seed": 4}
    assert "# Machine-made.\n=Bär gesichtet\nZaun weg\n" in printed
    assert "shitlib: Found only 2 of 3 headlines." in printed


def test_saved_headlines_are_labelled_and_stay_text(asked, shitlib):
    for ending in ("csv", "txt", "jsonl", "parquet"):
        shitlib("generate", "-n", 1, "-o", f"new.{ending}")
        assert b"Machine-made." in Path(f"new.{ending}").read_bytes()
    with open("new.csv", encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == ["'=Bär gesichtet", "Machine-made."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--study", "nowhere"], "no model"),
        (["-n", 0], "at least 1"),
        (["-o", "new.pdf"], "must end in"),
        (["--about-file", "missing.txt"], "missing.txt: No such file"),
        (["--teaser-for", "Zaun weg", "--start", "Ein"], "takes no"),
    ],
)
def test_generate_names_a_mistake(asked, shitlib, arguments, message):
    assert message in shitlib("generate", *arguments, status=1)
    assert not asked


def test_lab_opens_the_studys_own_copies(chain, shitlib, monkeypatch):
    started = []
    monkeypatch.setattr("os.execve", lambda *call: started.extend(call))
    shitlib("lab", "--corpus", "police.txt")
    folder = Path("data/police").resolve()
    assert f"--ServerApp.root_dir={folder}" in started[1]
    assert started[2]["SHITLIB_STUDY"] == str(folder)
    assert (folder / "notebooks/03_clean.ipynb").exists()


@pytest.fixture
def site(stand_in, tmp_path, monkeypatch):
    """Serves `tmp_path` on loopback, and spares the client its pauses."""
    monkeypatch.setattr(web, "clock", SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None}))
    (tmp_path / "feed.xml").write_text(FEED)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_broken_feed_does_not_stop_the_rest(site, shitlib):
    feeds = f"{site}/gone.xml", f"{site}/feed.xml"
    printed = shitlib("scrape", *feeds, "--study", "news", "-o", "rows.parquet", status=1)
    assert "404" in printed and "2 rows" in printed
    assert len(pd.read_parquet("rows.parquet")) == 2
    assert settings.load(Study(Path("news").resolve())).source == [feeds[1]]
    shitlib("purge", "--study", "news", "--yes")
    assert not Path("news/raw").exists()


def test_a_preview_stores_nothing(site, shitlib):
    assert "Kuh auf der Autobahn" in shitlib("scrape", f"{site}/feed.xml", "--preview")
    assert not list(Path().iterdir())


def test_a_reservation_is_quoted_and_obeyed(site, shitlib, tmp_path):
    (tmp_path / "robots.txt").write_text("User-agent: GPTBot\nDisallow: /\n")
    assert "GPTBot" in shitlib("rights", f"{site}/feed.xml")
    shitlib("scrape", f"{site}/feed.xml", status=1)
    assert "2 rows, 0 of them for training" in shitlib("scrape", f"{site}/feed.xml", "--research")
