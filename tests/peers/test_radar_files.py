"""Radar files from numpy, tifffile and GDAL go through `unwrap`, and the same tools read the result.

Needs numpy, tifffile, imagecodecs and GDAL's tools.
"""

import json

import numpy as np
import pytest
import tifffile
from command import pellicle, run
from numpy.testing import assert_allclose, assert_array_equal

ROWS, COLUMNS = 37, 45
RAMP = np.add.outer(0.3 * np.arange(ROWS), 0.5 * np.arange(COLUMNS)) + 0.1
# Large, so that rounding to integers hardly moves the phase.
INTERFEROGRAM = 30000 * np.exp(1j * RAMP)
WRAPPED = np.angle(INTERFEROGRAM).astype("float32")
GEOGRAPHIC = "-a_srs EPSG:4326 -a_ullr -99.5 19.5 -93.875 17.1875"
METRES = "-a_ullr 500000 4100000 501350 4098890"


def unwrap(source, target, *options):
    pellicle("unwrap", source, "-o", target, *options)
    return target


def assert_ramp(phase, tolerance=1e-3):
    assert phase.shape == RAMP.shape
    cycles = np.round((phase[0, 0] - RAMP[0, 0]) / (2 * np.pi))
    assert_allclose(phase - 2 * np.pi * cycles, RAMP, rtol=0, atol=tolerance)


def assert_unwraps(source, *options):
    assert_ramp(np.load(unwrap(source, "out.npy", *options)))


def translate(image, target, options):
    tifffile.imwrite(
        "plain.tif",
        image,
        photometric="minisblack",
        planarconfig="separate" if image.ndim == 3 else None,
    )
    run("gdal_translate", *options.split(), "plain.tif", target)
    return target


def gdal_read(path):
    run("gdal_translate", "-co", "INTERLEAVE=BAND", path, "gdal.tif")
    return tifffile.imread("gdal.tif")


def assert_same_place(path, source):
    ours, theirs = (json.loads(run("gdalinfo", "-json", p)) for p in (path, source))
    assert_allclose(ours["geoTransform"], theirs["geoTransform"], rtol=1e-12)
    ours, theirs = (run("gdalsrsinfo", "-o", "proj4", p) for p in (path, source))
    assert ours == theirs


@pytest.mark.parametrize("dtype", ["<c8", ">c8", "<c16", ">c16"])
def test_complex_npy(dtype):
    np.save("in.npy", np.asfortranarray(INTERFEROGRAM.astype(dtype)))
    assert_unwraps("in.npy")


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tile": (16, 16)},
        {"compression": "zlib", "rowsperstrip": 5},
        {"compression": "zstd", "tile": (16, 32), "bigtiff": True},
    ],
)
def test_complex_tiff_from_tifffile(dtype, order, options):
    tifffile.imwrite("in.tif", INTERFEROGRAM.astype(dtype), byteorder=order, **options)
    assert_unwraps("in.tif")


@pytest.mark.parametrize("dtype", ["CInt16", "CInt32", "CFloat32", "CFloat64"])
@pytest.mark.parametrize("order", ["LITTLE", "BIG"])
@pytest.mark.parametrize(
    "options",
    [
        "-co BLOCKYSIZE=1",
        "-co COMPRESS=LZW",
        "-co COMPRESS=ZSTD -co TILED=YES",
        "-co COMPRESS=DEFLATE -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16",
    ],
)
def test_complex_tiff_from_gdal(dtype, order, options):
    options += f" -ot {dtype} -co ENDIANNESS={order}"
    assert_unwraps(translate(INTERFEROGRAM, "in.tif", options))


@pytest.mark.parametrize("dtype", ["CInt16", "CFloat32"])
@pytest.mark.parametrize("order", ["LITTLE", "BIG"])
def test_complex_tiff_with_a_predictor(dtype, order):
    options = f"-ot {dtype} -co ENDIANNESS={order} -co COMPRESS=LZW -co PREDICTOR=2"
    assert_unwraps(translate(INTERFEROGRAM, "in.tif", options))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.img", f"-of ENVI -ot CFloat64 {GEOGRAPHIC}"),
        ("in.int", f"-of ENVI -ot CFloat32 -co SUFFIX=ADD -a_srs EPSG:32719 {METRES}"),
        ("in.dat", f"-of ENVI -ot CFloat32 -a_srs EPSG:26911 {METRES}"),
        ("in.dat", f"-of ENVI -ot CFloat32 -a_srs EPSG:3031 {METRES}"),
        ("in.int", f"-of ISCE -ot CFloat32 {GEOGRAPHIC}"),
        ("in.slc", f"-of ISCE -ot CInt16 {GEOGRAPHIC}"),
        ("in.int", f"-of ROI_PAC -ot CFloat32 {GEOGRAPHIC}"),
        ("in.int", f"-of ROI_PAC -ot CFloat32 -a_srs EPSG:32611 {METRES}"),
    ],
)
def test_a_sidecar_gives_the_shape_and_the_place(name, options, monkeypatch):
    # GDAL must take the place from the sidecar, not from an .aux.xml of its own.
    monkeypatch.setenv("GDAL_PAM_ENABLED", "NO")
    unwrap(translate(INTERFEROGRAM, name, options), "out.tif", "--width", 7)
    assert_ramp(tifffile.imread("out.tif"))
    assert_same_place("out.tif", name)


@pytest.mark.parametrize(
    "options", ["-of ROI_PAC", "-of ISCE -co SCHEME=BIL", "-of ENVI -co INTERLEAVE=BIP"]
)
def test_the_phase_is_the_second_of_two_bands(options):
    bands = np.stack([np.full_like(WRAPPED, 2), WRAPPED])
    assert_unwraps(translate(bands, "in.unw", options))


def test_gamma_files_with_one_width():
    INTERFEROGRAM.astype(">c8").tofile("in.diff")
    np.full((ROWS, COLUMNS), 0.9, ">f4").tofile("in.cc")
    np.ones((ROWS, COLUMNS), "uint8").tofile("in.msk")
    options = ["--coherence", "in.cc", "--mask", "in.msk", "--big-endian"]
    unwrap("in.diff", "out.f32", "--width", COLUMNS, *options)
    assert_ramp(np.fromfile("out.f32", ">f4").reshape(ROWS, COLUMNS))
    assert_ramp(gdal_read("out.f32"))


@pytest.mark.parametrize("bands", [1, 2])
def test_snaphu_files(bands):
    INTERFEROGRAM.astype("<c8").tofile("in.int")
    np.full((ROWS, bands, COLUMNS), 0.9, "<f4").tofile("in.cor")
    unwrap("in.int", "out.unw", "--width", COLUMNS, "--coherence", "in.cor")
    lines = np.fromfile("out.unw", "<f4").reshape(ROWS, 2, COLUMNS)
    assert (lines[:, 0] > 0).all()
    assert_ramp(lines[:, 1])
    assert_array_equal(gdal_read("out.unw"), lines.transpose(1, 0, 2))


def test_byte_phase():
    np.round(RAMP * 128 / np.pi).astype("int64").astype("int8").tofile("in.pha")
    assert_ramp(np.load(unwrap("in.pha", "out.npy", "--width", COLUMNS)), np.pi / 250)


@pytest.mark.parametrize("name", ["out.f32", "out.unw"])
@pytest.mark.parametrize(
    "place",
    [
        GEOGRAPHIC,
        f"{GEOGRAPHIC} -mo AREA_OR_POINT=Point",
        f"-a_srs EPSG:32611 {METRES}",
        f"-a_srs EPSG:32719 {METRES}",
    ],
)
def test_gdal_places_raw_output(name, place):
    unwrap(translate(WRAPPED, "in.tif", place), name)
    assert_same_place(name, "in.tif")


def test_gdal_s_scale_and_offset_are_applied():
    counts = np.round((WRAPPED + np.pi) / 1e-4).astype("uint16")
    translate(counts, "in.tif", f"-a_scale 1e-4 -a_offset {-np.pi}")
    translate(np.full(RAMP.shape, 9000, "int16"), "coherence.tif", "-a_scale 1e-4")
    assert_unwraps("in.tif", "--coherence", "coherence.tif")
    assert_unwraps(translate(WRAPPED / 2, "halved.tif", "-a_scale 2"))
    assert_unwraps(
        translate(np.degrees(WRAPPED) / 2, "deg.tif", "-a_scale 2"), "--period", 360
    )
