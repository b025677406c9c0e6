import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import spectra
from shitlib.errors import ShitlibError
from shitlib.spectra import examples, reading

CLEAN = """Probe,Öl,900.5,910,920,930,940,950
007,3.5,0.1,0.2,0.4,0.3,0.2,-0.1
A 2,4,0.2,,0.5,0.4,0.3,1e-3
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="spectra.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return spectra.read(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CLEAN, "a.csv"),
        (GERMAN.replace("\n", "\r\n").encode("cp1252"), "a.csv"),
        (CLEAN.replace(",", "\t").encode("utf-16"), "a.txt"),
        (gzip.compress(CLEAN.encode("utf-8-sig"), mtime=0), "a.csv.gz"),
        ("Messung vom 3.4.2024\n\n" + CLEAN.replace("\nA", "\n,,,,,,,\n\nA"), "a.csv"),
        (CLEAN.replace(",9", ",X9").replace(",,", ",NA,"), "a.csv"),
        (CLEAN.replace("0,9", "0 nm, 9").replace("Öl", "ÖL"), "a.csv"),
    ],
    ids=["clean", "german", "utf-16", "gzip", "title and empty rows", "from R", "units"],
)
def test_every_spelling_gives_the_same_spectra(read, content, name):
    found = read(content, name)
    assert found.wavelengths.tolist() == [900.5, 910, 920, 930, 940, 950]
    expected = [[0.1, 0.2, 0.4, 0.3, 0.2, -0.1], [0.2, np.nan, 0.5, 0.4, 0.3, 0.001]]
    np.testing.assert_array_equal(found.intensities, expected)
    assert (found.numbers("öl").tolist(), found["probe"].tolist()) == ([3.5, 4], ["007", "A 2"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no line names 6 or more wavelengths"),
        ("nm,a,b\n900,1,2\n910,2,3\n", "a row per spectrum"),
        ("a,0.3,0.5,0.4,0.6,0.2,0.7\n" * 2, "the header is missing"),
        (";".join(f"{n:_}".replace("_", ".") for n in range(980, 1020)), "thousands separators"),
        (CLEAN.split("\n")[0], "no spectrum below"),
        (CLEAN.replace("0.5,0.4", "0.5,high"), "spectrum 2 has 'high' in column '930'"),
        (CLEAN.replace("0.5,0.4", '0.5,"1,234"'), "one kind of decimal mark"),
        (CLEAN[:-12], "cut off"),
    ],
)
def test_a_bad_file_names_its_cause(read, content, cause):
    with pytest.raises(ShitlibError, match=cause):
        read(content)


def test_missing_things_are_named(read, tmp_path):
    with pytest.raises(ShitlibError, match="no such file"):
        spectra.read(tmp_path / "nothing.csv")
    with pytest.raises(ShitlibError, match=r"no column 'oil'.* Probe, Öl"):
        read(CLEAN).numbers("oil")


def test_the_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST", 2**20)
    with pytest.raises(ShitlibError, match="larger than 1 MB"):
        read(gzip.compress(b"0" * 2**21), "a.csv.gz")


@given(st.lists(st.floats(-1e6, 1e6, allow_subnormal=False), min_size=6, max_size=6), st.sampled_from(";\t|"))
def test_numbers_survive_a_decimal_comma(values, separator):
    lines = (separator.join(map(str, row)).replace(".", ",") for row in (range(900, 906), values))
    assert reading._parse("\n".join(lines)).intensities[0].tolist() == pytest.approx(values)


def test_a_split_keeps_each_sample_on_one_side_in_all_files(read):
    header, line = CLEAN.split("\n")[0], "\n{0},{0},1,2,3,4,5,6"
    files = [read(header + "".join(map(line.format, order))) for order in ([*range(8)] * 2, range(9, -1, -1))]
    (training, test), (other_training, other_test) = examples.split(files, "Öl", "Probe")
    assert (test.samples.tolist(), other_test.samples.tolist()) == (["3", "7", "3", "7"], ["7", "3"])
    assert not {*training.samples, *other_training.samples} & {"3", "7"}
