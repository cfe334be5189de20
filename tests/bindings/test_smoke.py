"""A few jobs from Python, which need only NumPy. They run on the debug build and on the wheel."""

import json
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
