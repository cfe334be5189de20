"""Files from numpy, tifffile, Pillow and GDAL go in, and the same tools read what comes out.

Needs numpy, tifffile, imagecodecs, pillow and GDAL's tools.
"""

import json
import os
import subprocess

import numpy as np
import pytest
import tifffile
from command import dprt, run
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

INTEGERS = [f"{kind}{bits}" for kind in ("uint", "int") for bits in (8, 16, 32, 64)]
DTYPES = [*INTEGERS, "float32", "float64"]
ROWS, COLUMNS = 37, 45
SIZE = (ROWS, COLUMNS)


def copy(source, target):
    """Copies an integer image, to a wider type, by convolving it with 1."""
    np.save("one.npy", np.ones((1, 1), "uint8"))
    dprt("convolve", source, "one.npy", "--mode", "same", "-o", target)
    return target


def round_trip(source, target, dtype):
    """Copies any image of SIZE by transforming it and back."""
    dprt("forward", source, "-o", "transform.npy")
    size = f"{ROWS}x{COLUMNS}"
    dprt("inverse", "transform.npy", "--size", size, "--dtype", dtype, "-o", target)
    return target


def refusal(source, names_file=True):
    command = [os.environ["PELLICLE"], "dprt", "forward", source, "-o", "out.npy"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert source in done.stderr or not names_file
    assert len(done.stderr.splitlines()) == 1
    assert not os.path.exists("out.npy")
    return done.stderr


def noise(shape=SIZE, dtype="uint8"):
    dtype = np.dtype(dtype)
    high = 127 if dtype.itemsize == 1 else 30000
    values = np.random.default_rng(1).integers(
        0 if dtype.kind == "u" else -high, high, shape
    )
    return (values / 8 if dtype.kind == "f" else values).astype(dtype)


def assert_same(actual, expected):
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=1e-6)


def gdal_info(path):
    return json.loads(run("gdalinfo", "-json", path))


def gdal_read(path):
    """The bands as GDAL sees them: (bands, rows, columns)."""
    run(
        "gdal_translate",
        "-of",
        "ENVI",
        "-ot",
        "Float64",
        "-co",
        "INTERLEAVE=BSQ",
        path,
        "gdal.raw",
    )
    return np.fromfile("gdal.raw").reshape(-1, *SIZE)


def gdal_translate(bands, *options):
    tifffile.imwrite(
        "plain.tif", bands, photometric="minisblack", planarconfig="separate"
    )
    run("gdal_translate", *options, "plain.tif", "in.tif")
    return "in.tif"


@pytest.mark.parametrize("order", ["<C", ">F"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_npy(dtype, order):
    image = noise((2, *SIZE), dtype)
    np.save("in.npy", image.astype(image.dtype.newbyteorder(order[0]), order=order[1]))
    result = np.load(round_trip("in.npy", "out.npy", dtype))
    assert result.dtype == dtype
    assert_same(result, image)


@pytest.mark.parametrize("dtype", ["?", "<f2", ">f2"])
def test_npy_types_that_widen(dtype):
    image = (noise() % 3 / 4).astype(dtype)
    np.save("in.npy", image)
    assert_same(
        np.load(round_trip("in.npy", "out.npy", "float32")), image.astype("float32")
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_tiff_types(dtype):
    image = noise(dtype=dtype)
    tifffile.imwrite("in.tif", image, byteorder=">")
    result = tifffile.imread(round_trip("in.tif", "out.tif", dtype))
    assert result.dtype == dtype
    assert_same(result, image)
    if dtype != "int8":  # GDAL has had this type only since 3.7.
        assert_same(gdal_read("out.tif")[0], image)


@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rowsperstrip": 5, "bigtiff": True},
        {"tile": (16, 32)},
        {"compression": "zlib", "predictor": 2, "byteorder": ">"},
        {"compression": "lzw", "rowsperstrip": 8},
        {"compression": "zstd", "tile": (16, 16)},
        {"compression": "packbits"},
    ],
    ids=str,
)
def test_tiff_storage(options, planar):
    bands = noise((5, *SIZE), "int16")
    stored = bands if planar == "separate" else np.moveaxis(bands, 0, -1)
    tifffile.imwrite(
        "in.tif", stored, photometric="minisblack", planarconfig=planar, **options
    )
    assert_same(np.load(copy("in.tif", "out.npy")), bands)
    assert_same(tifffile.imread(copy("in.tif", "out.tif")), stored)
    assert_same(gdal_read("out.tif"), bands)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_tiff_float_predictor(dtype):
    image = noise(dtype=dtype)
    tifffile.imwrite("in.tif", image, compression="zlib", predictor=3)
    assert_same(np.load(round_trip("in.tif", "out.npy", "float64")), image)


@pytest.mark.parametrize("channels", [3, 4])
def test_colour_survives_npy_and_tiff(channels):
    image = noise((*SIZE, channels))
    np.save("in.npy", image)
    assert_same(tifffile.imread(copy("in.npy", "out.tif")), image)
    colours = [band["colorInterpretation"] for band in gdal_info("out.tif")["bands"]]
    assert colours == ["Red", "Green", "Blue", "Alpha"][:channels]
    assert_same(np.load(copy("out.tif", "out.npy")), image)


@pytest.mark.parametrize("truncate", [False, True])
def test_imagej_stack(truncate):
    stack = noise((2, 4, 3, *SIZE), "uint16")
    metadata = {
        "axes": "TZCYX",
        "spacing": 0.3,
        "unit": "um",
        "finterval": 2.5,
        "max": 9,
    }
    tifffile.imwrite(
        "in.tif",
        stack,
        imagej=True,
        truncate=truncate,
        resolution=(8, 10),
        metadata=metadata,
    )
    with tifffile.TiffFile(copy("in.tif", "out.tif")) as result:
        assert_same(result.asarray(), stack)
        assert result.series[0].axes == "TZCYX"
        assert result.series[0].dataoffset is not None, "ImageJ needs contiguous planes"
        assert result.pages[0].resolution == (8, 10)
        kept = [
            result.imagej_metadata.get(key)
            for key in ("spacing", "unit", "finterval", "max")
        ]
        assert kept == [0.3, "um", 2.5, None]


def test_ome_stack():
    stack = noise((2, 5, *SIZE))
    metadata = {
        "axes": "CZYX",
        "PhysicalSizeX": 0.1,
        "PhysicalSizeZ": 250,
        "PhysicalSizeZUnit": "nm",
    }
    tifffile.imwrite("in.tif", stack, ome=True, metadata=metadata)
    with tifffile.TiffFile(copy("in.tif", "out.tif")) as result:
        assert_same(result.asarray(), stack)
        assert result.series[0].axes == "CZYX"
        if result.series[0].dtype.itemsize == 8:
            assert result.shaped_metadata[0]["spacing"] == 250
        else:
            pixels = tifffile.xml2dict(result.ome_metadata)["OME"]["Image"]["Pixels"]
            assert all(
                pixels[key] == metadata[key] for key in metadata if key != "axes"
            )


@pytest.mark.parametrize("shape", [(1, *SIZE), (3, *SIZE), (2, 1, 5, *SIZE)], ids=str)
def test_tifffile_shape(shape):
    stack = noise(shape)
    tifffile.imwrite("in.tif", stack, photometric="minisblack")
    assert_same(np.load(copy("in.tif", "out.npy")), stack)
    assert_same(tifffile.imread(copy("out.npy", "out.tif")), stack)


@pytest.mark.parametrize(
    "options",
    [["-of", "GTiff"], ["-of", "COG", "-co", "OVERVIEW_COUNT=2", "-mask", "1"]],
    ids=str,
)
def test_georeferencing(options):
    bands = noise((2, *SIZE), "uint16")
    place = [
        "-a_srs",
        "EPSG:32632",
        "-a_ullr",
        "500000",
        "5601110",
        "501350",
        "5600000",
    ]
    source = gdal_translate(
        bands, *place, "-a_nodata", "65535", "-a_scale", "2", *options
    )
    before, after = gdal_info(source), gdal_info(copy(source, "out.tif"))
    assert after["geoTransform"] == before["geoTransform"]
    assert after["coordinateSystem"] == before["coordinateSystem"]
    assert not {"noDataValue", "scale"} & after["bands"][0].keys()
    assert_same(gdal_read("out.tif"), 2 * bands.astype("int32"))


@pytest.mark.parametrize("interleave", ["PIXEL", "BAND"])
def test_sparse_tiles_read_as_nodata(interleave):
    bands = noise((2, *SIZE), "int16")
    bands[:, 16:, 32:] = bands[1, :16, :16] = -9999
    options = [
        "SPARSE_OK=YES",
        "TILED=YES",
        "BLOCKXSIZE=16",
        "BLOCKYSIZE=16",
        f"INTERLEAVE={interleave}",
    ]
    source = gdal_translate(
        bands,
        "-a_nodata",
        "-9999",
        *(word for option in options for word in ("-co", option)),
    )
    with tifffile.TiffFile(source) as sparse:
        assert 0 in sparse.pages[0].databytecounts
    # The DPRT counts nodata as 0, and says how much of it there is.
    said = json.loads(dprt("forward", source, "-o", "sums.npy", "--json"))["notes"]
    assert f"{(bands == -9999).sum()} pixels of the image are nodata" in " ".join(said)
    assert_same(np.load(copy(source, "out.npy")), np.where(bands == -9999, 0, bands))


@pytest.mark.parametrize("shape", [SIZE, (*SIZE, 2), (*SIZE, 3), (*SIZE, 4)], ids=str)
def test_png(shape):
    image = noise(shape)
    Image.fromarray(image).save("in.png")
    assert_array_equal(Image.open(copy("in.png", "out.png")), image, strict=True)


@pytest.mark.parametrize("name", ["image.png", "image.pgm"])
def test_sixteen_bits(name):
    image = noise(dtype="uint16")
    Image.fromarray(image).save(name)
    assert_same(np.load(copy(name, "out.npy")), image)
    assert_array_equal(Image.open(copy("out.npy", f"out-{name}")), image)


@pytest.mark.parametrize("bits", [1, 2, 4])
@pytest.mark.parametrize("name", ["in.png", "in.tif"])
def test_shallow_grey_is_not_stretched(name, bits):
    image = noise() % 2**bits
    tifffile.imwrite("plain.tif", image)
    run("gdal_translate", "-co", f"NBITS={bits}", "plain.tif", name)
    assert_same(np.load(copy(name, "out.npy")), image)


def test_palette_png_reads_as_colour():
    image = Image.fromarray(noise((*SIZE, 3))).quantize(16)
    image.save("in.png")
    assert_same(np.load(copy("in.png", "out.npy")), np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(mode, progressive):
    image = Image.fromarray(noise((*SIZE, 3))).convert(mode)
    image.save("in.jpg", subsampling=0, progressive=progressive)
    expected = Image.open("in.jpg").convert("L" if mode == "L" else "RGB")
    # The standard leaves the rounding to the decoder.
    assert_allclose(np.load(copy("in.jpg", "out.npy")), expected, atol=3)


def test_jpeg_in_tiff_reads_as_rgb():
    tifffile.imwrite(
        "in.tif", noise((*SIZE, 3)), compression="jpeg", subsampling=(1, 1)
    )
    assert_allclose(
        np.load(copy("in.tif", "out.npy")), tifffile.imread("in.tif"), atol=3
    )


@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.tif", "in.pgm"])
def test_truncated_files_are_refused(name):
    Image.fromarray(noise()).save(name)
    os.truncate(name, os.path.getsize(name) * 3 // 4)
    refusal(name)


def test_the_dprt_refuses_complex_samples():
    image = noise().astype("complex64")
    np.save("in.npy", image)
    tifffile.imwrite("in.tif", image)
    assert "complex" in refusal("in.npy", names_file=False)
    assert "complex" in refusal("in.tif", names_file=False)
