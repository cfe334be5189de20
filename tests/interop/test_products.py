"""Satellite products as they are downloaded, and their masks."""

import os
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio
import sentinel
from command import pellicle, run
from numpy.testing import assert_allclose, assert_array_equal
from satellite import counts, landsat, save


def made(product, *arguments):
    pellicle("spectral", product, *arguments, "-o", "made.tif")
    with rasterio.open("made.tif") as file:
        return file.read().squeeze()


def refusal(*arguments):
    command = [os.environ["PELLICLE"], "spectral", *arguments, "-o", "made.tif"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    ("dtype", "bands", "options"),
    [
        ("u2", 1, sentinel.LOSSLESS | {"nbits": 15}),
        ("u1", 3, sentinel.LOSSLESS),
        ("i2", 2, sentinel.LOSSLESS | {"geojp2": False}),
        ("u2", 1, {"quality": 30}),
    ],
)
def test_jpeg_2000_is_gdals_bit_for_bit(dtype, bands, options):
    shape, low = (bands, 301, 533), -100 * (dtype == "i2")
    planes = np.random.default_rng(0).integers(low, 250, shape).astype(dtype)
    sentinel.save_jp2("in.jp2", planes, **options)
    Path("in.jp2.aux.xml").unlink(missing_ok=True)
    ours = made("reflectance", "in.jp2")
    with rasterio.open("in.jp2") as theirs, rasterio.open("made.tif") as file:
        assert_array_equal(ours, theirs.read().squeeze())
        assert (file.crs, file.transform) == (theirs.crs, theirs.transform)


@pytest.mark.parametrize(("level", "baseline"), [("1C", "02.09"), ("2A", "05.09")])
def test_a_safe_gives_the_same_in_every_form(level, baseline):
    folder, planes = sentinel.product(level, baseline)
    offsets = {"B04": 1003, "B8A": 1008} if baseline > "04" else {"B04": 0, "B8A": 0}
    expected = [
        np.where(planes[band], (planes[band] - float(offset)) / 1e4, np.nan)
        for band, offset in offsets.items()
    ]
    forms = [[folder], [next(folder.glob("MTD*"))], ["."]]
    for kind in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(f"{kind}.zip", "w", kind) as archive:
            for path in folder.rglob("*"):
                archive.write(path)
        forms.append([f"{kind}.zip"])
    files = [min(folder.rglob(f"*_{band}*.jp2")) for band in offsets]
    run("gdalbuildvrt", "-separate", "-resolution", "highest", "s.vrt", *files)
    for form in [*forms, files, ["s.vrt"]]:
        ours = made("reflectance", *form, "--bands", "B4,B8A")
        assert_allclose(ours, expected, atol=1e-6, err_msg=str(form))

    loose = [shutil.copy(file, ".") for file in files]
    assert "--offset" in refusal("reflectance", *loose)
    ours = made("reflectance", *loose, "--offset", -offsets["B04"])
    assert_allclose(ours[0], expected[0], atol=1e-6)
    assert_allclose(made("reflectance", files[0]), expected[0], atol=1e-6)
    other = shutil.copy(loose[0], loose[0].replace("20230101", "20230111"))
    assert "different scenes" in refusal("index", *loose, other)
    if level == "2A":
        corrected = ["--offset", "-1000", "--rayleigh"]
        assert "corrected already" in refusal("reflectance", *loose, *corrected)
    Path("cut.zip").write_bytes(Path("0.zip").read_bytes()[:-5000])
    assert "damaged" in refusal("index", "cut.zip")
    files[0].write_bytes(files[0].read_bytes()[:-5000])
    assert files[0].name in refusal("index", folder)


def test_a_safe_has_its_own_angles():
    folder, _ = sentinel.product("1C")
    job = ["reflectance", folder, "--bands", "B2", "--rayleigh"]
    ours = made(*job)
    for column in (0, 599):
        angles = ["--sun-zenith", 40 + (column + 0.5) / 50, "--sun-azimuth", 160]
        given = made(*job, *angles, "--view-zenith", 8, "--view-azimuth", 280)
        assert_allclose(ours[:, column], given[:, column], atol=1e-4)
    assert np.nanmax(abs(ours - given)) > 1e-3
    assert "Level 2A" in refusal("index", folder, "--mask-clouds")


def test_scl_and_a_mask_hide_pixels():
    folder, planes = sentinel.product("2A")
    plain, is_clear = made("index", folder), np.isin(planes["SCL"], [2, 4, 5, 6, 7, 11])
    ours = made("index", folder, "--mask-clouds")
    assert_array_equal(ours, np.where(is_clear, plain, np.nan))
    field = np.tri(100, dtype="u1")
    sentinel.save_jp2("field.jp2", field[None], 60, **sentinel.LOSSLESS)
    is_clear &= np.kron(field, np.ones((6, 6))) > 0
    ours = made("index", folder, "--mask-clouds", "--mask", "field.jp2")
    assert_array_equal(ours, np.where(is_clear, plain, np.nan))
    sentinel.save_jp2("field.jp2", field[None], 10)
    assert "does not cover" in refusal("index", folder, "--mask", "field.jp2")


@pytest.mark.parametrize(
    ("key", "collection", "clear", "hidden"),
    [
        # From the USGS's tables of common values.
        ("QUALITY_L1_PIXEL", 2, [21824, 21952, 30048], [1, 21826, 22280, 23888, 54596]),
        ("BAND_QUALITY", 1, [2720, 2752, 3744], [1, 2800, 2976, 6816]),
    ],
)
def test_landsat_in_a_tar_a_list_and_a_vrt(key, collection, clear, hidden):
    scene = Path(landsat((300, 500), (4, 5), "deflated tiles"))
    quality = np.random.default_rng(0).choice(clear + hidden, (300, 500))
    save("QA.TIF", quality.astype("u2")[None])
    more = f"FILE_NAME_{key} = QA.TIF\nCOLLECTION_NUMBER = 0{collection}\nEND_GROUP"
    scene.write_text(scene.read_text().replace("END_GROUP", more))
    expected = np.where(np.isin(quality, clear), made("index", scene), np.nan)
    for name, mode in [("s.tar", "w"), ("s.tar.gz", "w:gz")]:
        with tarfile.open(name, mode) as archive:
            for file in [scene, *Path().glob("*.TIF")]:
                archive.add(file, f"./{file}")
    run("gdalbuildvrt", "-separate", "s.vrt", "B5.TIF", "B4.TIF")
    for form in ["s.tar", "s.tar.gz", "B5.TIF B4.TIF", "s.vrt"]:
        assert_array_equal(made("index", *form.split(), "--mask-clouds"), expected)
    assert "overwrite an input" in subprocess.getoutput(
        f"{os.environ['PELLICLE']} spectral index s.vrt -o B4.TIF"
    )


def test_landsat_1_has_bands_4_to_7():
    scene = Path(landsat((40, 60), (4, 5, 6, 7)))
    text = scene.read_text().replace("LANDSAT_8", "LANDSAT_1")
    scene.write_text(text.replace("OLI_TIRS", "MSS"))
    red, nir = (counts((40, 60), band)[9:] - 5000.0 for band in (5, 7))
    assert_allclose(made("index", scene)[9:], (nir - red) / (nir + red), atol=1e-6)


def test_a_mosaic_off_the_grid_is_gdals():
    for name, top in [("a.tif", 9000), ("b.tif", 7483)]:
        plane = np.random.default_rng(top).random((1, 60, 80), "f4")
        save(name, plane, transform=rasterio.Affine(30, 0, top / 9, 0, -30, top))
    run("gdalbuildvrt", "m.vrt", "a.tif", "b.tif")
    with rasterio.open("m.vrt") as file:
        assert_array_equal(made("reflectance", "m.vrt"), file.read(1))
