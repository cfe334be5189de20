"""`pellicle.compat` compared with the originals."""

import inspect

import numpy as np
import pytest
import rasterio
import skimage.restoration
import skimage.transform
import snaphu
from numpy.testing import assert_allclose, assert_array_equal
from pellicle import PellicleWarning, compat

RANDOM = np.random.default_rng(2)
Y, X = np.mgrid[:70, :90]
TRUTH = 9 * np.sin(X / 14) * np.cos(Y / 19)
WRAPPED = np.angle(np.exp(1j * TRUTH))
IGRAM = np.exp(1j * (TRUTH + RANDOM.normal(0, 0.3, X.shape))).astype(np.complex64)
CORR = np.full(X.shape, 0.8, np.float32)
ORIGINALS = {
    compat.frt2: skimage.transform.frt2,
    compat.ifrt2: skimage.transform.ifrt2,
    compat.unwrap_phase: skimage.restoration.unwrap_phase,
    compat.richardson_lucy: skimage.restoration.richardson_lucy,
    compat.snaphu_unwrap: snaphu.unwrap,
    compat.snaphu.grow_conncomps: snaphu.grow_conncomps,
}


def both(ours, *arguments, **options):
    return [job(*arguments, **options) for job in (ours, ORIGINALS[ours])]


def assert_whole_cycles_apart(ours, theirs):
    cycles = (ours - theirs) / (2 * np.pi)
    assert (
        ours.dtype == theirs.dtype
        and abs(cycles - np.round(cycles.mean())).max() < 1e-4
    )


@pytest.mark.parametrize("ours", ORIGINALS)
def test_the_signatures_are_the_originals(ours):
    def listed(job):
        parameters = inspect.signature(job).parameters.values()
        return [(one.name, one.kind, one.default) for one in parameters]

    assert listed(ours) == listed(ORIGINALS[ours])


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float64])
@pytest.mark.parametrize("side", [2, 3, 59])
def test_the_transforms(side, dtype):
    image = RANDOM.integers(0, 200, (side, side)).astype(dtype)
    assert_array_equal(*both(compat.frt2, image), strict=True)
    assert_array_equal(*both(compat.ifrt2, compat.frt2(image)), strict=True)


def test_unwrap_phase():
    volume = np.angle(np.exp(1j * np.add.outer(np.arange(5) * 2, TRUTH)))
    masked = np.ma.array(WRAPPED, mask=np.hypot(X - 40, Y - 30) < 9, fill_value=7)
    for image in [WRAPPED, WRAPPED.astype(np.float32), WRAPPED[20], volume, masked]:
        ours, theirs = both(compat.unwrap_phase, image, rng=1)
        assert_whole_cycles_apart(ours, theirs)
    assert_array_equal(ours.mask, theirs.mask)
    assert ours.fill_value == 7
    line = np.angle(np.exp(1j * np.linspace(1, 50, 100)))
    assert_allclose(*both(compat.unwrap_phase, line), atol=1e-9)
    assert compat.unwrap_phase(np.ma.array(WRAPPED, mask=True)).mask.all()


@pytest.mark.parametrize("clip", [True, False])
@pytest.mark.parametrize(
    "shape, taps, dtype",
    [
        ((60,), (7,), float),
        ((40, 55), (7, 5), np.float32),
        ((9, 20, 22), (5, 3, 5), np.uint8),
    ],
)
def test_richardson_lucy(shape, taps, dtype, clip):
    image = (RANDOM.random(shape) ** 3 * (200 if dtype == np.uint8 else 1)).astype(
        dtype
    )
    for count in [0, 1, 30]:
        ours, theirs = both(
            compat.richardson_lucy, image, RANDOM.random(taps) + 0.1, count, clip
        )
        assert ours.dtype == theirs.dtype
        assert_allclose(ours, theirs, atol=2e-4 * max(theirs.max(), image.max()))


def test_richardson_lucy_warns_of_what_it_does_otherwise():
    psf = np.ones((5, 5)) / 25
    noisy = X / 100 + RANDOM.normal(0, 0.03, X.shape)
    with pytest.warns(PellicleWarning, match="below 0"):
        ours = compat.richardson_lucy(noisy, psf, 5)
    theirs = skimage.restoration.richardson_lucy(noisy.clip(0), psf, 5)
    assert_allclose(ours, theirs, atol=1e-4)


def test_richardson_lucy_with_all_the_light_in_a_corner_of_the_psf():
    # This PSF only shifts the image. scikit-image divides by its own rounding errors here.
    sharp = compat.richardson_lucy(CORR, np.eye(1, 9).reshape(3, 3), 3)
    assert_allclose(sharp[1:, 1:], CORR[:-1, :-1], atol=1e-4)


def test_snaphu_unwrap_goes_on_where_snaphu_does():
    ours, theirs = both(compat.snaphu_unwrap, IGRAM, CORR + X / 200, 8.0)
    assert_whole_cycles_apart(ours[0], theirs[0])
    ours, theirs = both(compat.snaphu_unwrap, IGRAM, CORR, 8.0, mask=X < 0)
    assert_array_equal(ours[1], theirs[1], strict=True)


def test_snaphu_unwrap():
    mask = abs(X - 60) > 4
    (ours, labels), (theirs, its_labels) = both(
        compat.snaphu_unwrap, IGRAM, CORR, 8.0, mask=mask
    )
    assert_whole_cycles_apart(ours[:, :56], theirs[:, :56])
    assert labels.dtype == its_labels.dtype and np.mean(labels == its_labels) > 0.9
    assert np.isfinite(ours).all() and not labels[~mask].any()
    outputs = {"unw": np.zeros(X.shape), "conncomp": np.zeros(X.shape, np.uint8)}
    tiled = {"ntiles": (2, 2), "nproc": 2, "min_conncomp_frac": 0.4}
    given = compat.snaphu_unwrap(IGRAM, CORR, 8.0, mask=mask, **tiled, **outputs)
    assert given[0] is outputs["unw"] and np.array_equal(given[0], ours)
    assert_array_equal(outputs["conncomp"], labels == 1)


def test_grow_conncomps():
    stepped = (TRUTH + 2 * np.pi * (X > 50)).astype(np.float32)
    ours, theirs = both(
        compat.snaphu.grow_conncomps, stepped, CORR, 8.0, mag=1.0 * (Y > 4)
    )
    assert ours.dtype == theirs.dtype and np.mean(ours == theirs) > 0.95
    assert (ours[9, 9], ours[9, 70], ours[2, 9]) == (1, 2, 0)


def test_rasters_are_inputs_and_outputs(tmp_path):
    place = {"crs": "EPSG:32611", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)}
    for io in [snaphu.io, compat.snaphu.io]:
        create = io.Raster.create
        with (
            create(tmp_path / "a.tif", 90, 70, "c8", "GTiff", **place) as igram,
            create(tmp_path / "b.tif", like=igram, dtype="f4", nodata=0) as unw,
        ):
            igram[:30], igram[30:, :] = IGRAM[:30], IGRAM[30:]
            compat.snaphu.unwrap(igram, CORR, 8.0, "defo", unw=unw)
        with io.Raster(tmp_path / "b.tif") as unw:
            assert isinstance(unw, compat.snaphu.io.InputDataset)
            assert (unw.crs, unw.transform, unw.nodata) == (*place.values(), 0)
            assert_array_equal(unw[-9:, 3:5], np.asarray(unw)[-9:, 3:5], strict=True)
            assert_array_equal(unw, compat.snaphu.unwrap(IGRAM, CORR, 8.0)[0])
        assert unw.closed


@pytest.mark.filterwarnings("ignore:Dataset has no geotransform")
def test_isce_s_class_writes_files_that_gdal_opens(tmp_path):
    IGRAM.tofile(tmp_path / "a.int")
    unwrapper = compat.Snaphu()
    unwrapper.setInput(tmp_path / "a.int")
    unwrapper.setOutput(name := f"{tmp_path}/<a & b>.unw")
    unwrapper.setWidth(91)
    with pytest.raises(RuntimeError, match="not whole lines of 91"):
        unwrapper.unwrap()
    unwrapper.setWidth(90)
    unwrapper.unwrap()
    for suffix in ["", ".vrt"]:
        with rasterio.open(name + suffix) as file:
            assert_allclose(file.read(1), 1, rtol=1e-6)
            assert np.ptp(file.read(2) - TRUTH) < np.pi
        with rasterio.open(f"{name}.conncomp{suffix}") as file:
            assert_array_equal(file.read(1), np.ones(X.shape, np.uint8), strict=True)


@pytest.mark.parametrize(
    "job",
    [
        lambda: compat.frt2(np.ones((6, 6))),
        lambda: compat.ifrt2(np.ones((7, 6))),
        lambda: compat.richardson_lucy(CORR, np.ones((3, 3)), filter_epsilon=1e-3),
        lambda: compat.richardson_lucy(CORR, np.ones((4, 3))),
        lambda: compat.richardson_lucy(CORR, WRAPPED[:3, :3] - 1),
        lambda: compat.snaphu_unwrap(IGRAM, CORR, 1.0, "topo"),
    ],
)
def test_what_is_not_supported_raises(job):
    with pytest.raises(NotImplementedError):
        job()
