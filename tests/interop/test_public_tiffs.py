"""Every TIFF under PELLICLE_TIFFS gives the values, shape, validity and georeferencing of GDAL and tifffile.

The example `values` of pellicle-raster saves what the jobs see. It is built beside the command.
"""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

FOLDER = os.environ.get("PELLICLE_TIFFS")
PATHS = sorted(
    path
    for path in (Path(FOLDER).resolve().rglob("*") if FOLDER else [])
    if path.suffix.lower() in (".tif", ".tiff")
)
Values = NDArray[np.float64]

pytestmark = pytest.mark.filterwarnings(
    "ignore::rasterio.errors.NotGeoreferencedWarning"
)


def read_with_pellicle(path: str | Path) -> subprocess.CompletedProcess[str]:
    program = Path(os.environ["PELLICLE"]).parent / "examples" / "values"
    command = [program, path, "values.tif"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def bands_first(array: NDArray, axes: str) -> NDArray:
    return np.moveaxis(array, -1, -3) if axes.endswith("S") else array


def gdal_values(name: str | Path) -> Values:
    with rasterio.open(name) as file:
        values = file.read(masked=True).astype(float).filled(np.nan)
        scales, offsets = np.reshape([file.scales, file.offsets], (2, -1, 1, 1))
        return values * scales + offsets


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_public_tiff(path: Path) -> None:
    done = read_with_pellicle(path)
    # One file of an OME set is read alone.
    with tifffile.TiffFile(path, _multifile=False) as file:
        pages = [page.aspage() for page in file.pages]
        pages = [page for page in pages if not page.is_reduced and not page.is_mask]
        if len({(page.shape, page.dtype) for page in pages}) > 1:
            assert "different sizes or types" in done.stderr
            return
        assert done.returncode == 0, done.stderr
        with tifffile.TiffFile("values.tif") as result:
            series = result.series[0]
            ours, our_axes = bands_first(series.asarray(), series.axes), series.axes
        is_jpeg = pages[0].compression == tifffile.COMPRESSION.JPEG

        series = file.series[0]
        is_one_stack = series.size == ours.size and "R" not in series.axes
        if is_one_stack:
            theirs = bands_first(series.asarray(), series.axes).astype(float)
            assert ours.squeeze().shape == theirs.squeeze().shape
            if set(series.axes) & set("TZC"):
                assert our_axes == series.axes
        else:
            theirs = [bands_first(page.asarray(), page.axes) for page in pages]
            theirs = np.array(theirs, float)

    with rasterio.open(path) as source, rasterio.open("values.tif") as result:
        assert result.crs == source.crs
        assert_allclose(result.transform[:6], source.transform[:6], rtol=1e-12)
        assert len(result.gcps[0]) == len(source.gcps[0])
        # GDAL sees the first page, and knows of nodata, masks and scale; tifffile does not.
        first, our_first = gdal_values(path), gdal_values("values.tif")
        is_scaled = set(source.scales) != {1} or set(source.offsets) != {0}
    assert_array_equal(np.isnan(our_first), np.isnan(first), "validity")
    # JPEG leaves rounding and the interpolation of chroma to the decoder. The two tools differ there.
    if not is_jpeg:
        assert_allclose(our_first, first, rtol=1e-12)
    if not is_scaled:
        theirs = np.where(np.isnan(ours), np.nan, theirs.reshape(ours.shape))
        assert_allclose(ours, theirs, rtol=0, atol=3 if is_jpeg else 0)
