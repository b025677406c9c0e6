import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

from shitlib import spectra
from shitlib.errors import ShitlibError
from shitlib.spectra import storage

GRIDS = {
    "own": (np.arange(1000.0, 1600, 5), 0),
    "finer and wider": (np.arange(900.0, 1700, 0.37), 0),
    "coarse and blurred": (np.arange(1013.0, 1590, 31), 14),
    "uneven": (np.sort(np.random.default_rng(0).uniform(1000, 1595, 50)), 0),
    "descending wavenumbers": (1e7 / np.arange(6300.0, 9990, 40), 0),
    "cropped": (np.arange(1102.0, 1420, 4), 0),
    "with a gap": (np.r_[1000.0:1250:6, 1350.0:1595:6], 0),
}


@pytest.mark.parametrize("name", GRIDS)
def test_reads_any_grid(model, mixtures, name):
    grid, width = GRIDS[name]
    unseen = mixtures(40, seed=2)
    assert unseen.error(model.predict(grid, unseen.on(grid, width))) < 0.1


def test_intervals_cover_nine_in_ten_and_widen_with_noise(model, mixtures):
    unseen = mixtures(400, seed=3)
    clean, noisy = (model.predict(unseen.GRID, unseen.on(unseen.GRID, noise=size)) for size in (3e-4, 0.03))
    unseen.target += unseen.rng.normal(0, 0.3, 400)
    assert 0.82 < unseen.coverage(clean) < 0.98
    assert unseen.coverage(noisy) > 0.8
    assert (noisy["high"] - noisy["low"]).mean() > 1.5 * (clean["high"] - clean["low"]).mean()


@settings(max_examples=8)
@given(st.floats(1e-3, 1e4), st.floats(-5, 5), st.integers(0, 99))
def test_gain_offset_order_and_company_do_not_matter(model, mixtures, gain, offset, seed):
    grid, measured = mixtures.GRID, mixtures(3, seed).on(mixtures.GRID)
    order = np.random.default_rng(seed).permutation(len(grid))
    alone = model.predict(grid[order], gain * (measured[1, order] + offset))
    assert alone.iloc[0].tolist() == pytest.approx(model.predict(grid, measured).iloc[1].tolist(), abs=0.01)


def test_missing_values_are_gaps_and_rows_keep_their_place(model, mixtures):
    grid, measured = mixtures.GRID, mixtures(3, seed=4).on(mixtures.GRID)
    frame = pd.DataFrame(measured.copy(), index=["c", "a", "b"], columns=grid.astype(str))
    frame.iloc[1, 30:50] = np.nan
    found, kept = model.predict(frame.columns, frame), np.r_[:30, 50 : len(grid)]
    listed = model.predict([grid, grid[kept], grid], [measured[0], measured[1, kept], measured[2]])
    assert found.index.tolist() == ["c", "a", "b"]
    np.testing.assert_allclose(found, listed)


def test_repeat_scans_share_their_mean(model, mixtures):
    measured = mixtures(3, seed=4).on(mixtures.GRID)
    apart = model.predict(mixtures.GRID, measured)["value"]
    together = model.predict(mixtures.GRID, measured, ["x", "y", "x"])["value"]
    assert together.tolist() == pytest.approx([apart[[0, 2]].mean(), apart[1], apart[[0, 2]].mean()])


@pytest.mark.parametrize(
    "grid",
    [
        np.arange(1550.0, 2200),
        np.linspace(1.0, 1.6, 99),
        np.r_[1000.0:1030, 1570.0:1600],
        np.r_[400.0:4000:200],
    ],
    ids=["beyond", "micrometres", "the two ends", "three points inside"],
)
def test_refuses_what_barely_overlaps(model, grid):
    with pytest.raises(ShitlibError, match=r"overlaps too little .*1000 to 1595"):
        model.predict(grid, np.sin(grid))


@pytest.mark.parametrize("kind", ["noise", "a ramp", "upside down"])
def test_nonsense_gets_an_interval_as_wide_as_the_targets_spread(model, mixtures, kind):
    made = mixtures(5, seed=5)
    real = made.on(made.GRID)
    given = {"noise": made.rng.normal(size=real.shape), "a ramp": made.GRID, "upside down": -real}[kind]
    found = model.predict(made.GRID, given)
    assert (found["high"] - found["low"]).min() > 2 * model.spread


@pytest.mark.parametrize(
    ("grid", "measured", "cause"),
    [
        (range(9), np.ones((9, 2)), "a row per spectrum"),
        (range(9), [["a"] * 9], "must be numbers"),
        ([np.nan] * 9, np.ones(9), "none of them missing"),
        (range(9), [range(9), [np.nan] * 9], "Spectrum 2 has 0 measured points"),
        (range(9), np.ones(9), "Spectrum 1 is flat"),
        ([range(9)] * 2, [np.ones(9)], "2 grids need"),
    ],
)
def test_bad_input_names_its_cause(model, grid, measured, cause):
    with pytest.raises(ShitlibError, match=cause):
        model.predict(grid, measured)


def test_five_samples_adapt_it_and_leave_it_unchanged(model, mixtures, tmp_path):
    grid = np.arange(1030.0, 1570, 7)

    def other_instrument(made):
        return 3 * made.on(grid + 3, width=10, noise=2e-3) + 0.5 * made.gain * np.sin(grid / 25)

    few, unseen = mixtures(5, seed=6), mixtures(100, seed=7)
    measured = other_instrument(unseen)
    before = model.predict(grid, measured)
    model.adapt(grid, other_instrument(few), few.target).save(tmp_path)
    after = spectra.load(tmp_path).predict(grid, measured)
    assert unseen.error(after) < min(0.25, unseen.error(before) / 3)
    assert unseen.coverage(after) > 0.75
    assert model.predict(grid, measured).equals(before)
    single = model.adapt(grid, other_instrument(few)[0], few.target[0])
    assert unseen.error(single.predict(grid, measured)) < unseen.error(before)


def test_it_looks_at_the_bands_that_were_measured(model, mixtures):
    grid = mixtures.GRID[:60]
    bands = model.looks(grid, mixtures(4, seed=8).on(grid))
    assert (len(bands), bands["start"].min()) == (8, 1000)
    assert bands["attention"].sum() == pytest.approx(1)
    assert (bands["change"] > 0).all()


def test_a_saved_model_predicts_the_same(model, mixtures, tmp_path):
    grid = mixtures.GRID[::3]
    measured = mixtures(4, seed=9).on(grid, width=6)
    model.save(tmp_path / "new")
    assert spectra.load(tmp_path / "new").predict(grid, measured).equals(model.predict(grid, measured))


def test_loading_names_what_is_wrong(tmp_path):
    path = tmp_path / storage.FILE
    with pytest.raises(ShitlibError, match="no model of spectra"):
        spectra.load(tmp_path)
    path.write_bytes(b"cut off")
    with pytest.raises(ShitlibError, match="damaged"):
        spectra.load(tmp_path)
    save_file({}, path, {"spectra": json.dumps({"format": storage.FORMAT + 1})})
    with pytest.raises(ShitlibError, match="newer shitlib"):
        spectra.load(tmp_path)
