"""Radar files from numpy, tifffile and GDAL go through `unwrap`, and the same tools read the result.

Needs numpy, tifffile, imagecodecs and GDAL's tools.
"""

import json
from pathlib import Path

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


def gdal_info(path, driver):
    return json.loads(run("gdalinfo", "-json", "-if", driver, path))


@pytest.mark.parametrize(
    ("driver", "place", "readers"),
    [
        ("ISCE", GEOGRAPHIC, {"ISCE": "", "VRT": ".vrt"}),
        ("ISCE", f"-a_srs EPSG:32719 {METRES}", {"ISCE": "", "VRT": ".vrt"}),
        ("ISCE", f"-a_srs EPSG:3031 {METRES}", {"ISCE": "", "VRT": ".vrt"}),
        ("ROI_PAC", GEOGRAPHIC, {"ROI_PAC": ""}),
        ("ROI_PAC", f"-a_srs EPSG:32611 {METRES}", {"ROI_PAC": ""}),
        ("ENVI", f"-a_srs EPSG:3031 {METRES}", {"ENVI": ""}),
    ],
)
def test_a_result_opens_with_its_input_s_driver(driver, place, readers):
    translate(INTERFEROGRAM, "in.int", f"-of {driver} -ot CFloat32 {place}")
    unwrap("in.int", "out.unw")
    for reader, suffix in readers.items():
        assert len(gdal_info("out.unw" + suffix, reader)["bands"]) == 2
        amplitude, phase = gdal_read("out.unw" + suffix)
        assert_allclose(amplitude, 30000, rtol=1e-5)
        assert_ramp(phase)
        assert_same_place("out.unw" + suffix, "in.int")


@pytest.mark.parametrize(
    ("keys", "code"), [("UTM_ZONE 19S", 32719), ("EPSG 3031", 3031)]
)
def test_gdal_gets_a_system_that_an_rsc_cannot_tell_it(keys, code):
    INTERFEROGRAM.astype("<c8").tofile("in.int")
    Path("in.int.rsc").write_text(
        f"WIDTH {COLUMNS}\nFILE_LENGTH {ROWS}\n{keys}\n"
        "X_FIRST 500000\nX_STEP 30\nY_FIRST 4100000\nY_STEP -30\n"
    )
    unwrap("in.int", "out.unw")
    assert_ramp(gdal_read("out.unw")[1])
    translate(WRAPPED, "place.tif", f"-a_srs EPSG:{code} {METRES}")
    assert_same_place("out.unw.vrt", "place.tif")


def test_gdal_reads_a_result_for_gamma():
    INTERFEROGRAM.astype(">c8").tofile("in.diff")
    Path("EQA.dem_par").write_text(
        f"DEM_projection: EQA\nwidth: {COLUMNS}\nnlines: {ROWS}\ncorner_lat: 19.5\n"
        "corner_lon: -99.5\npost_lat: -0.0625\npost_lon: 0.125\ndatum_name: WGS 1984\n"
    )
    unwrap("in.diff", "out.unw")
    assert_ramp(np.fromfile("out.unw", ">f4").reshape(ROWS, COLUMNS))
    assert_ramp(gdal_read("out.unw"))
    assert_same_place("out.unw", translate(WRAPPED, "place.tif", GEOGRAPHIC))


def test_a_vrt_with_padded_rows_from_the_bottom_up():
    padded = np.pad(INTERFEROGRAM[::-1], [(0, 0), (1, 2)]).astype(">c8")
    padded.tofile("data.bin")
    line = padded.strides[0]
    Path("in.vrt").write_text(
        f'<VRTDataset rasterXSize="{COLUMNS}" rasterYSize="{ROWS}">'
        '<VRTRasterBand band="1" dataType="CFloat32" subClass="VRTRawRasterBand">'
        '<SourceFilename relativeToVRT="1">data.bin</SourceFilename>'
        f"<ImageOffset>{(ROWS - 1) * line + 8}</ImageOffset><LineOffset>{-line}</LineOffset>"
        "<ByteOrder>MSB</ByteOrder></VRTRasterBand></VRTDataset>"
    )
    assert_allclose(gdal_read("in.vrt"), INTERFEROGRAM, rtol=1e-6)
    assert_ramp(gdal_read(unwrap("in.vrt", "out.f32") + ".vrt"))
