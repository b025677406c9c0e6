"""Real files, served on loopback. Their licence addresses are pointed at the same server."""

import json
import re

import pandas as pd

from shitlib import web

# These expect addresses to stay as they are, where RFC 9309 demands that they be normalised.
AGAINST_THE_RFC = {"http://foo.bar/foo/bar/ツ", "http://foo.bar/foo/bar/baz"}


def test_expected_verdicts(check, real_data):
    folder = real_data / "web"
    expected = pd.read_csv(folder / "expected.csv").query("clear_cut == 'yes'")
    assert len(expected) > 15
    for row in expected.itertuples():
        content = (folder / row.file).read_bytes()
        if row.file.startswith("robots"):
            licence = folder / "rsl" / re.sub(r"-\d+\.txt", ".xml", row.file.removeprefix("robots/"))
            files = {"/rsl.xml": licence.read_bytes() if licence.exists() else None}
            verdict = check(re.sub(rb"(?m)^License: https://[^/]+", b"License: ", content), files=files)
        elif row.file.startswith("rsl"):
            verdict = check("License: /rsl.xml", files={"/rsl.xml": content})
            assert verdict.may_input, row.file
        else:
            verdict = check(files={"/.well-known/tdmrep.json": content})
        if row.reserved_for_ai_training == "unknown":
            assert "unknown" in str(verdict), row.file
            continue
        assert verdict.reserved == (row.reserved_for_ai_training == "yes"), row.file
        assert verdict.may_fetch == (row.unnamed_bot_may_fetch_root != "no"), row.file
        assert verdict.crawl_delay == (row.crawl_delay if pd.notna(row.crawl_delay) else None), row.file
        assert ("comment" in str(row.signals)) == any("comment" in r for r in verdict.reasons), row.file


def test_conformance(check, real_data, monkeypatch):
    lines = (real_data / "web/conformance/robots-correctness.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if not case["google_specific"]]
    cases = [case for case in cases if case["allowed"] or case["url"] not in AGAINST_THE_RFC]
    assert len(cases) == 121
    wrong = []
    for case in cases:
        monkeypatch.setattr(web, "AGENT", case["agent"].lower())
        monkeypatch.setattr(web, "user_agent", lambda contact: "conformance")
        verdict = check(case["robots_latin1"].encode("latin-1"), web.path(case["url"]))
        wrong += [case] if verdict.may_fetch != case["allowed"] else []
    assert not wrong
