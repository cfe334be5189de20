"""A few jobs from Python, which need only NumPy. They run on the debug build and on the wheel."""

import json
import re
import subprocess
import sys

import numpy as np
import pellicle
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pellicle import compat

IMAGE = np.random.default_rng(1).integers(0, 256, (7, 7), np.uint8)
PHASE = np.add.outer(np.arange(40) ** 2 / 50, np.arange(50) / 2)


def test_the_transform_sums_lines_and_is_inverted():
    transform = pellicle.dprt(IMAGE, threads=1)
    assert_array_equal(transform[0], IMAGE.sum(0))
    assert_array_equal(transform[7], IMAGE.sum(1))
    assert_array_equal(pellicle.idprt(transform), IMAGE)


def test_unwrapping_recovers_the_phase_and_leaves_out_masked_pixels():
    mask = PHASE < 45
    unwrapped = pellicle.unwrap(np.exp(1j * PHASE), mask=mask)
    assert_allclose(
        unwrapped - unwrapped[0, 0], np.where(mask, PHASE, np.nan), atol=1e-3
    )


def test_the_replacement_for_scikit_image_unwraps():
    unwrapped = compat.unwrap_phase(np.angle(np.exp(1j * PHASE)))
    assert_allclose(unwrapped - unwrapped[0, 0], PHASE, atol=1e-3)


def test_an_estimate_restores_a_slope_that_aliases():
    unwrapped = pellicle.unwrap(np.exp(9j * PHASE), estimate=8 * PHASE + PHASE.mean())
    assert_allclose(unwrapped, 9 * PHASE, atol=1e-3)


def test_the_replacements_for_snaphu_py_and_isce_unwrap_and_label(tmp_path):
    igram, coherence = np.exp(1j * PHASE).astype("c8"), np.ones(PHASE.shape, "f4")
    phase, labels = compat.snaphu.unwrap(igram, coherence, 4, "defo")
    assert_allclose(phase - phase[0, 0], PHASE, atol=1e-3)
    assert_array_equal(compat.snaphu.grow_conncomps(phase, coherence, 4), labels)
    igram.tofile(tmp_path / "a.int")
    unwrapper = compat.Snaphu()
    unwrapper.setInput(tmp_path / "a.int")
    unwrapper.setOutput(tmp_path / "a.unw")
    unwrapper.setWidth(igram.shape[1])
    unwrapper.unwrap()
    assert_array_equal(np.fromfile(tmp_path / "a.unw.conncomp", "u1"), labels.ravel())


def test_deconvolution_sharpens_a_point():
    psf = np.outer([1, 2, 1], [1, 2, 1]) / 16
    sharp = pellicle.deconvolve(np.pad(1000 * psf, 8), psf, 50, psf_as_is=True)
    assert sharp[9, 9] > 900
    assert_allclose(sharp.sum(), 1000, rtol=1e-3)


def test_an_error_names_the_option_as_python_spells_it():
    with pytest.raises(ValueError, match="threads") as refusal:
        pellicle.dprt(IMAGE, threads=0)
    assert "--" not in str(refusal.value)


def test_the_package_has_the_command():
    np.save("image.npy", IMAGE)
    line = ["dprt", "forward", "image.npy", "-o", "radon.npy", "--json"]
    printed = subprocess.check_output([sys.executable, "-m", "pellicle", *line])
    assert json.loads(printed)["shape"] == [8, 7]
    assert_array_equal(np.load("radon.npy"), pellicle.dprt(IMAGE))


def test_the_bands_and_the_index_may_be_named_as_in_the_command():
    scene = np.stack([np.full((4, 5), level) for level in (0.1, 0.2, 0.5)])
    about = {"band_names": "green,red,nir"}
    for which in [{"index": "ndwi"}, {"kind": "ndwi"}, {"bands": ("green", "nir")}]:
        assert np.allclose(pellicle.index(scene, **which, **about), -0.4 / 0.6)
    with pytest.raises(ValueError, match="given twice"):
        pellicle.index(scene, "ndwi", index="nbr", **about)


REAL, COMPLEX = np.eye(7), np.eye(7, dtype=np.complex64)


@pytest.mark.parametrize(
    "function, arguments",
    [
        (pellicle.unwrap, [REAL]),
        (pellicle.network, [REAL, []]),
        (pellicle.insar, [COMPLEX, COMPLEX]),
        (pellicle.oqm, [pellicle.Cameras(*[[REAL] * 4] * 4)]),
        (pellicle.deconvolve, [REAL, REAL]),
        (pellicle.reflectance, [REAL]),
        (pellicle.composite, [REAL]),
        (pellicle.index, [REAL]),
        (pellicle.temperature, [REAL]),
        (pellicle.dprt, [REAL]),
        (pellicle.idprt, [REAL]),
        (pellicle.convolve, [REAL, REAL]),
    ],
)
def test_every_option_in_the_help_reaches_the_library(function, arguments, monkeypatch):
    class Reached(Exception):
        pass

    def call(job, arrays, options):
        raise Reached([name for name, _ in arrays], options)

    monkeypatch.setattr(pellicle._call._native, "call", call)
    names = re.findall(r"^(\w+): ", function.__doc__.split("Options:")[1], re.MULTILINE)
    assert "backend" in names
    for name in names:
        images = "coherence mask estimate magnitude height subtract_phase"
        is_image = name in images.split()
        value = REAL if is_image else "uint16"
        with pytest.raises(Reached) as reached:
            function(*arguments, **{name: value})
        arrays, options = reached.value.args
        assert name in arrays or "uint16" in str(json.loads(options)[name.rstrip("_")])


def test_a_network_gives_the_velocity():
    dates = np.datetime64("2024-01-01") + np.array([[12, 24], [0, 12], [0, 24]])
    phase = np.exp(1j * np.multiply.outer([1, 1, 2], PHASE / 2))
    result = pellicle.network(phase, dates, wavelength=0.056, reference_point=(0, 0))
    assert result.pairs == [
        "20240101_20240113",
        "20240101_20240125",
        "20240113_20240125",
    ]
    assert_allclose(
        result.velocity, -0.056 / (4 * np.pi) * PHASE / 2 * 365.25 / 12, atol=1e-4
    )


def test_echoes_give_a_field_map():
    hertz = np.add.outer(np.arange(6) * 20.0, PHASE) - 72
    phase = np.exp(2e-3j * np.pi * np.multiply.outer([4, 8, 40], hertz))
    _, field = pellicle.unwrap_with_field_map(phase, echo_times=(4, 8, 40))
    assert_allclose(field, hertz, atol=1e-2)


def test_a_scene_may_be_a_list_of_files_and_its_mask_an_array(tmp_path):
    paths = [tmp_path / "red.npy", tmp_path / "nir.npy"]
    for path, value in zip(paths, [0.25, 0.75], strict=True):
        np.save(path, np.full((2, 2), value))
    ndvi = pellicle.index(paths, mask=np.eye(2, dtype=bool))
    np.testing.assert_array_equal(ndvi, [[0.5, np.nan], [np.nan, 0.5]])
