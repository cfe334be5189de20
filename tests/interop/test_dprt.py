"""The transform compared with scikit-image's, and convolution with SciPy's and NumPy's."""

import os
from pathlib import Path

import numpy as np
import pytest
from command import dprt
from numpy.testing import assert_array_equal
from scipy import signal
from skimage import io
from skimage.transform import frt2, ifrt2

FOLDER = os.environ.get("PELLICLE_IMAGES")
IMAGES = (
    [p for p in sorted(Path(FOLDER).iterdir()) if p.suffix in (".png", ".tif")]
    if FOLDER
    else [pytest.param(None, marks=pytest.mark.skip("no folder of images was given"))]
)


def through(job, *arrays, options=()):
    names = [f"{index}.npy" for index in range(len(arrays))]
    for name, array in zip(names, arrays, strict=True):
        np.save(name, array)
    dprt(job, *names, "-o", "result.npy", *options)
    return np.load("result.npy")


@pytest.mark.parametrize("n", [2, 3, 59, 251])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_equals_scikit_image(n, dtype):
    image = np.random.default_rng(n).integers(np.iinfo(dtype).max, size=(n, n))
    transform = through("forward", image.astype(dtype))
    assert_array_equal(transform, frt2(image))
    assert_array_equal(ifrt2(transform), image)
    assert_array_equal(through("inverse", frt2(image)), image)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (4, 7), (40, 2), (70, 90)])
@pytest.mark.parametrize("job", ["convolve", "correlate"])
def test_equals_scipy(mode, shape, job):
    random = np.random.default_rng(1)
    image = random.integers(1 << 32, size=(61, 83))
    kernel = random.integers(-(1 << 15), 1 << 15, size=shape)
    options = ["--mode", mode] + ["--correlate"] * (job == "correlate")
    expected = getattr(signal, job)(image, kernel, mode, method="direct")
    assert_array_equal(through("convolve", image, kernel, options=options), expected)


@pytest.mark.parametrize("correlate", [False, True])
def test_circular_equals_the_fft(correlate):
    random = np.random.default_rng(2)
    image, kernel = (random.integers(256, size=size) for size in [(30, 44), (9, 44)])
    spectrum = np.fft.fft2(kernel, image.shape)
    product = np.fft.fft2(image) * (spectrum.conj() if correlate else spectrum)
    options = ["--mode", "circular"] + ["--correlate"] * correlate
    result = through("convolve", image, kernel, options=options)
    assert_array_equal(result, np.fft.ifft2(product).real.round())


@pytest.mark.parametrize("path", IMAGES, ids=lambda path: path and path.name)
def test_a_real_image_survives_a_round_trip(path):
    image = io.imread(path)
    dprt("forward", path, "-o", "transform.tif")
    size = f"{image.shape[0]}x{image.shape[1]}"
    dprt("inverse", "transform.tif", "--size", size, "-o", f"back{path.suffix}")
    back = io.imread(f"back{path.suffix}")
    assert_array_equal(back, image, strict=True)

    crop = np.atleast_3d(image)[:251, :251, 0]
    rtl = ["--backend", "rtl"]
    transform = through("forward", crop, options=rtl)
    assert_array_equal(transform, through("forward", crop))
    assert_array_equal(through("inverse", transform, options=rtl), crop)
