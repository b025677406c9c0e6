import numpy as np
import pytest

from shitlib import spectra
from shitlib.errors import ShitlibError
from shitlib.spectra import comparison, examples, instruments, pools, scans, storage
from shitlib.spectra.scans import Table


def test_the_same_seed_gives_the_same_bytes(mixtures, tmp_path):
    made = mixtures(12, seed=1)
    given = made.GRID[::3], made.on(made.GRID[::3]), made.target
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        spectra.train(*given, folder=tmp_path / name, steps=3, seed=seed)
    first, again, other = ((tmp_path / name / storage.FILE).read_bytes() for name in "abc")
    assert first == again != other


def test_one_model_learns_several_grids_at_once(mixtures):
    grids = [np.arange(1000.0, 1340, 6), np.arange(1595.0, 1270, -9)]
    made, unseen = [mixtures(25, seed) for seed in (1, 2)], mixtures(30, seed=3)
    measured = [part.on(grid) for part, grid in zip(made, grids, strict=True)]
    model = spectra.train(grids, measured, [part.target for part in made], steps=5)
    for grid in (*grids, mixtures.GRID + 1):
        assert unseen.error(model.predict(grid, unseen.on(grid))) < 0.15


def test_spectra_with_a_grid_each_are_pooled(mixtures):
    made = [mixtures(1, seed) for seed in range(14)]
    grids = [mixtures.GRID + shift / 5 for shift in range(13)] + [mixtures.GRID + 700]
    measured = [part.on(grid)[0] for part, grid in zip(made, grids, strict=True)]
    (table,), unused = pools.by_instrument(scans.labelled(grids, measured, range(14), None), fewest=10)
    assert (table.size, unused) == (13, 1)
    np.testing.assert_allclose(table.intensities[12], made[12].on(table.wavelengths)[0], atol=0.003)


def test_it_trains_on_spectra_that_share_no_wavelength(mixtures):
    made, unseen = (mixtures(20, seed) for seed in (1, 2))
    grids = np.sort(made.rng.uniform(1000, 1600, (20, 150)))
    model = spectra.train(grids, [made.on(grid)[row] for row, grid in enumerate(grids)], made.target, steps=2)
    assert unseen.error(model.predict(unseen.GRID, unseen.on(unseen.GRID))) < 0.2


def test_the_gain_is_kept_where_it_is_the_signal(mixtures):
    made, unseen = (mixtures(40, seed, scattering=0) for seed in (1, 2))
    model = spectra.train(made.GRID, made.on(made.GRID), made.target, steps=3)
    assert unseen.error(model.predict(made.GRID[::2], unseen.on(made.GRID[::2]))) < 0.05


def test_the_transformer_learns_what_no_linear_model_can(mixtures):
    made, unseen = (mixtures(size, seed) for size, seed in ((240, 1), (100, 2)))
    made.target, unseen.target = abs(made.target - 100), abs(unseen.target - 100)
    grid = mixtures.GRID[::3]
    model, measured = spectra.train(grid, made.on(grid), made.target, steps=150), unseen.on(grid)
    assert unseen.error(model.predict(grid, measured, transformer=False)) > 0.9
    assert unseen.error(model.predict(grid, measured)) < 0.85


@pytest.mark.parametrize("named", [True, False])
def test_repeat_scans_do_not_make_it_sure_of_noise(mixtures, named):
    """Each sample has a fingerprint and a random value, which only a leak between scans could predict."""
    rng, grid = np.random.default_rng(0), mixtures.GRID[::2]
    samples = np.tile(np.arange(20), 4)
    measured = (np.sin(grid / 50) + 0.01 * rng.normal(size=(40, len(grid))))[np.r_[samples, 20:40]]
    measured += 1e-4 * rng.normal(size=measured.shape)
    target = rng.normal(size=20)[samples]
    model = spectra.train(grid, measured[:80], target, samples if named else None, steps=5)
    assert model.facts["samples"] == 20
    assert model.references[0].plan.error > 0.5
    found = model.predict(grid, measured[80:])
    assert (found["high"] - found["low"]).median() > 2 * target.std()


@pytest.mark.parametrize(
    ("rows", "target", "samples", "cause"),
    [
        (12, range(11), None, "12 spectra but 11 target values"),
        (12, [1] * 12, None, "same target value"),
        (12, [None] * 12, None, "No spectrum has a target value"),
        (12, ["much"] * 12, None, "target values must be numbers"),
        (12, range(12), list("aabbccddeeff"), "at least 10 samples .* are 6"),
        (12, range(12), [None] * 12, "Spectrum 1 has no sample name"),
        (12, [*range(9), np.nan, np.nan, np.nan], None, "at least 10 samples .* are 9"),
    ],
)
def test_bad_labels_name_their_cause(mixtures, rows, target, samples, cause):
    with pytest.raises(ShitlibError, match=cause):
        spectra.train(mixtures.GRID, mixtures(rows, seed=0).on(mixtures.GRID), target, samples)


def test_a_coarser_instrument_has_a_line_as_wide_as_its_spacing(mixtures):
    made = mixtures(2, seed=0)
    table = Table(made.GRID, made.on(made.GRID, noise=0), made.target, np.arange(2))
    coarse = instruments.middle(instruments.coarser(table, 8), 0.7)
    assert np.diff(coarse.wavelengths) == pytest.approx(40)
    np.testing.assert_allclose(
        coarse.intensities, made.on(coarse.wavelengths, 40 / 2.355, noise=0), atol=1e-3
    )


def test_interpolation_fails_pls_where_the_model_holds(model, mixtures):
    parts = (mixtures(size, seed) for size, seed in ((40, 1), (20, 2)))
    training, test = (Table(p.GRID, p.on(p.GRID), p.target, np.arange(len(p.target))) for p in parts)
    cases = {"full": test, "coarse": instruments.coarser(test, 8), "cropped": instruments.middle(test, 0.7)}
    table = comparison.scores(comparison.predictions(model, comparison.rivals(training, effort=0.05), cases))
    assert table.loc["full", "PLS"] < 1
    assert table.loc["coarse", "PLS, blurred"] < table.loc["coarse", "PLS"] / 2
    assert table.loc["cropped", comparison.MODEL] < table.loc["cropped"].filter(like="PLS").min() / 2


def test_the_tablets_are_split_alike_on_both_instruments():
    (training, test), (_, second) = examples.tablets()
    assert (training.intensities.shape, test.size) == ((430, 597), 212)
    assert (test.target == second.target).all()
    assert not set(training.samples) & set(second.samples)
