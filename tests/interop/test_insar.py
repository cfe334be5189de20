"""The radar chain compared with NumPy and GDAL; PELLICLE_IMAGES names a folder with the Sentinel-1 pair."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import radar
import tifffile
from command import peak_bytes, pellicle, run

FOLDER = os.environ.get("PELLICLE_IMAGES")
AS_THEY_ARE = ("--no-coregister", "--no-flatten", "--no-filter")


@pytest.fixture
def real_pair():
    if not FOLDER or not (Path(FOLDER) / radar.REAL_PAIR[0]).exists():
        pytest.skip("no folder with the Sentinel-1 pair was given")
    return [np.load(Path(FOLDER) / name) for name in radar.REAL_PAIR]


def test_the_real_interferogram_is_the_direct_product(real_pair):
    a, b = real_pair
    _, product = radar.insar(a, b, *AS_THEY_ARE)
    np.testing.assert_allclose(product("interferogram"), a * b.conj(), rtol=1e-6)
    misses = abs(product("coherence") - radar.coherence(a, b))
    # The pair has three samples of 0, which are missing to us.
    assert (misses > 1e-4).sum() <= 3 * 25


def test_real_crops_that_lie_side_by_side_are_refused(real_pair):
    a, b = real_pair
    crops = [(a[:42], b[42:]), (a[:, :169], b[:, 169:])]
    crops += [
        (a[top : top + 42, left : left + 84], b[top : top + 42, left + 84 : left + 168])
        for top in (0, 21, 42)
        for left in range(0, 170, 12)
    ]
    for first, second in crops:
        with pytest.raises(AssertionError, match="do not overlap"):
            radar.insar(first, second)


@pytest.mark.parametrize("shift", [(2.4, -3.3), (-4.5, 6.5), (0.25, 0.75)])
@pytest.mark.parametrize("about", ["sweep", 0.28, 0.0])
def test_real_coherence_comes_back_after_a_shift(real_pair, shift, about):
    a, b = real_pair
    moved = (
        radar.shifted_in_a_burst(b, shift)
        if about == "sweep"
        else radar.shifted(b, shift, about)
    )
    report, product = radar.insar(a, moved, "--no-flatten")
    inside = np.s_[8:-8, 10:-10]
    found, before = (
        np.median(product("coherence")[inside]),
        np.median(radar.coherence(a, b)[inside]),
    )
    # The pair is itself a few hundredths of a pixel apart.
    own = radar.insar(a, b)[0]["warp"]
    report["warp"] = {
        axis: np.subtract(report["warp"][axis], own[axis]) for axis in own
    }
    error = radar.warp_error(report, a.shape, (shift[0], 0), (shift[1], 0))
    print(f"{before:.4f} {found:.4f} {error:.3f}")
    assert abs(found - before) < 0.02
    assert error < (0.05 if about else 0.15)


@pytest.mark.parametrize(
    ("shape", "coherence", "band", "centre"),
    [
        ((512, 640), 0.6, 0.8, 0.3),
        ((256, 256), 0.9, 1.0, 0.0),
        ((200, 700), 0.8, 0.66, -0.45),
        ((1024, 1024), 0.4, 0.8, 0.1),
    ],
)
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ((3.37, 1e-3), (-5.62, -2e-3)),
        ((-41.5, 0), (70.25, 5e-3)),
        ((0.5, 1e-4), (0.1, 3e-4)),
    ],
)
def test_a_shift_and_a_stretch_are_recovered(
    shape, coherence, band, centre, rows, columns
):
    a, b = radar.pair(shape, coherence, rows, columns, (centre, 0), band)
    report, product = radar.insar(a, b, "--looks", "8x8", "--no-flatten", "--no-unwrap")
    error, found = radar.warp_error(report, shape, rows, columns), product("coherence")
    print(f"{error:.3f} {np.median(found[found > 0]):.3f}")
    assert error < 0.05
    assert np.median(found[found > 0]) > coherence - 0.04 * (band == 1) - 0.01


@pytest.mark.parametrize("creation", ["TILED=NO", "COMPRESS=DEFLATE", "TILED=YES"])
def test_gdal_s_files_are_read_by_rows_and_keep_their_place(creation):
    a, b = (np.rint(image) for image in radar.pair((1500, 1500), 0.9, (0, 0), (0, 0)))
    for name, image in ("a", a), ("b", b):
        tifffile.imwrite("plain.tif", image)
        place = ["-a_srs", "EPSG:32633", "-a_ullr", "1000", "9000", "4000", "3000"]
        run(
            "gdal_translate",
            "-q",
            "-ot",
            "CInt16",
            "-co",
            creation,
            *place,
            "plain.tif",
            f"{name}.tif",
        )
    pellicle("insar", "a.tif", "b.tif", "-o", "out", "--looks", "3x5", *AS_THEY_ARE)
    means = (a * b.conj()).reshape(500, 3, 300, 5).mean(axis=(1, 3))
    np.testing.assert_allclose(
        tifffile.imread("out/interferogram.tif"), means, rtol=1e-5
    )
    about = json.loads(run("gdalinfo", "-json", "out/unwrapped.tif"))
    assert about["geoTransform"] == [1000, 10, 0, 9000, 0, -12]


def test_a_whole_frame_takes_under_a_gigabyte():
    radar.write_large(["a.npy", "b.npy"], (8000, 10500))
    peak, said = peak_bytes(
        "insar", "a.npy", "b.npy", "-o", "out", "--looks", "4x4", "--json"
    )
    for name in "a.npy", "b.npy":
        os.remove(name)
    assert peak < 1e9
    assert radar.warp_error(json.loads(said), (8000, 10500), (3, 0), (5, 0)) < 0.05
    rows, columns = np.ogrid[1.5:7990:4, 1.5:10490:4]
    truth = (
        0.02 * rows + 0.9 * columns + 9 * np.sin(rows / 900) * np.cos(columns / 1100)
    )
    total = tifffile.imread("out/unwrapped.tif") + tifffile.imread("out/removed.tif")
    assert (total[: len(rows), : columns.size] - truth).std() < 0.2
