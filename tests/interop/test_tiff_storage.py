"""Every way in which GDAL, tifffile and Pillow store samples gives the values that they read back."""

import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from PIL import Image
from test_public_tiffs import gdal_values, read_with_pellicle

SIZE = (37, 45)
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}

pytestmark = pytest.mark.filterwarnings(
    "ignore::rasterio.errors.NotGeoreferencedWarning"
)


def noise(shape: tuple[int, ...], dtype: str, high: int = 120) -> NDArray:
    return np.random.default_rng(1).integers(0, high, shape).astype(dtype)


def write(bands: NDArray, **options: object) -> None:
    count, height, width = bands.shape
    with rasterio.open(
        "in.tif", "w", "GTiff", width, height, count, dtype=bands.dtype, **options
    ) as file:
        file.write(bands)


def assert_as_gdal(tolerance: float = 0) -> None:
    done = read_with_pellicle("in.tif")
    assert done.returncode == 0, done.stderr
    assert_allclose(gdal_values("values.tif"), gdal_values("in.tif"), atol=tolerance)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize(
    "compress", ["lzma", "zstd", "lzw", "lerc", "lerc_deflate", "lerc_zstd"]
)
@pytest.mark.parametrize(
    "layout", [{"blockysize": 8}, {**TILES, "interleave": "band"}], ids=str
)
def test_compression(dtype: str, compress: str, layout: dict[str, object]) -> None:
    bands = noise((2, *SIZE), dtype)
    if dtype == "float32":
        bands[0, 3:9] = bands[1, :, 7] = np.nan
    write(bands, compress=compress, **layout)
    assert_as_gdal()


@pytest.mark.parametrize("compress", ["webp", "lerc"])
def test_alpha_that_the_codec_leaves_out(compress: str) -> None:
    bands = noise((4, *SIZE), "uint8")
    bands[3] = 255
    bands[3, :5, :5] = 0
    write(bands, compress=compress, webp_lossless=True, alpha="yes", **TILES)
    assert_as_gdal()


@pytest.mark.parametrize("endianness", ["little", "big"])
@pytest.mark.parametrize("dtype, bits", [("uint8", 7), ("uint16", 11), ("uint32", 19)])
def test_odd_widths(dtype: str, bits: int, endianness: str) -> None:
    write(noise((2, *SIZE), dtype, 2**bits), nbits=bits, endianness=endianness)
    assert_as_gdal()


@pytest.mark.parametrize("internal", [True, False])
def test_mask(internal: bool) -> None:
    write(noise((3, *SIZE), "int16"), **TILES)
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=internal),
        rasterio.open("in.tif", "r+") as file,
    ):
        file.write_mask(noise(SIZE, "uint8") > 40)
        file.build_overviews([2])
    assert_as_gdal()
    assert np.isnan(gdal_values("values.tif")).any()


@pytest.mark.parametrize("mode, compression", [("1", "group4"), ("YCbCr", "tiff_lzw")])
def test_pillow(mode: str, compression: str) -> None:
    image = Image.fromarray(noise((*SIZE, 3), "uint8", 256)).convert(mode)
    image.save("in.tif", compression=compression)
    assert_as_gdal(tolerance=0 if mode == "1" else 1)


@pytest.mark.parametrize(
    "options",
    [
        {"description": "día 3".encode("latin-1")},
        {"description": "a note", "truncate": True},
        {"compression": "lzma", "predictor": True},
        {"compression": "packbits", "bigtiff": True, "byteorder": ">"},
        {"ome": True, "tile": (16, 16)},
    ],
    ids=str,
)
def test_tifffile(options: dict[str, object]) -> None:
    stack = noise((2, 5, *SIZE), "uint16")
    tifffile.imwrite("in.tif", stack, metadata={"axes": "TZYX"}, **options)
    done = read_with_pellicle("in.tif")
    assert done.returncode == 0, done.stderr
    with tifffile.TiffFile("values.tif") as result:
        assert result.series[0].axes == "TZYX"
        assert_array_equal(result.asarray(), stack)
