"""`spectral` compared with rasterio and NumPy. PELLICLE_SCENES names a folder of real scenes."""

import os
from pathlib import Path

import numpy as np
import pytest
import rasterio
import satellite
from command import peak_bytes, pellicle, run
from numpy.testing import assert_allclose
from rasterio.enums import ColorInterp
from rasterio.transform import from_origin
from satellite import GROUND, LAYOUTS, counts, landsat, save

FOLDER = os.environ.get("PELLICLE_SCENES")
real = pytest.mark.skipif(not FOLDER, reason="no folder of real scenes was given")
pytestmark = pytest.mark.filterwarnings("ignore:Dataset has no geotransform")


def product(*arguments):
    pellicle("spectral", *arguments, "-o", "out.tif")
    with rasterio.open("out.tif") as file:
        return file.read().squeeze()


def read(path, band=1):
    with rasterio.open(path) as file:
        values = file.read(band, masked=True).astype(float).filled(np.nan)
    return np.where(values == 0, np.nan, values)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gdal_reads_each_product_with_its_georeferencing(layout):
    scene = landsat((530, 1290), layout=layout)
    satellite.rasterio_ndvi("rasterio.tif", by_windows=True)
    with rasterio.open("rasterio.tif") as baseline:
        assert_allclose(product("index", scene), baseline.read(1), atol=1e-6, rtol=0)
    for job, bands in [
        (
            "reflectance",
            ("B2 blue", "B3 green", "B4 red", "B5 nir", "B6 swir1", "B7 swir2"),
        ),
        ("index", ("NDVI",)),
        ("temperature", ("B10 thermal",)),
        ("composite", (None,) * 4),
    ]:
        product(job, scene)
        with rasterio.open("out.tif") as file:
            assert (file.crs, file.transform) == tuple(GROUND.values())
            assert file.block_shapes[0] == (256, 256) and file.descriptions == bands
            assert np.array_equal(file.dataset_mask() == 0, np.isnan(read("B4.TIF")))
        assert "Block=256x256" in run("gdalinfo", "out.tif")


@pytest.mark.parametrize("interleave", ["pixel", "band"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_sentinel_2_as_gdal_saves_it(layout, interleave):
    bands = np.stack([counts((300, 1100), n) // 3 for n in range(4)])
    save("s2.tif", bands, interleave=interleave, **LAYOUTS[layout])
    with rasterio.open("s2.tif", "r+") as file:
        file.descriptions = [f"B{n}, central wavelength {n}00 nm" for n in (4, 3, 2, 8)]
        file.update_tags(SPACECRAFT_NAME="Sentinel-2B", PROCESSING_BASELINE="05.10")
    expected = np.where(bands == 0, np.nan, (bands - 1000.0) / 10_000)
    found = product("reflectance", "s2.tif", "--bands", "8,2,8")
    assert_allclose(found, expected[[3, 2, 3]], atol=1e-6, rtol=0)


@pytest.mark.parametrize("kind", ["internal mask", "mask file", "alpha", "aux.xml"])
def test_what_gdal_hides_has_no_value(kind):
    bands = satellite.partly_hidden("scene.tif", kind)
    with rasterio.open("scene.tif") as file:
        hidden = file.read_masks(1) == 0
    assert 0 < hidden.mean() < 1
    found = product("reflectance", "scene.tif")
    assert_allclose(found, np.where(hidden, np.nan, bands))
    assert np.array_equal(np.isnan(product("index", "scene.tif")), hidden)
    assert np.array_equal(product("composite", "scene.tif")[3] == 0, hidden)


def test_the_colours_that_gdal_states_make_the_composite():
    save("bgr.tif", np.full((3, 2, 2), [[[0]], [[100]], [[255]]], np.uint16))
    with rasterio.open("bgr.tif", "r+") as file:
        file.colorinterp = [ColorInterp.blue, ColorInterp.green, ColorInterp.red]
    picture = product("composite", "bgr.tif", "--range", "0,255")
    assert list(picture[:, 0, 0]) == [255, 100, 0, 255]


def test_bands_and_angles_lie_where_their_georeferencing_says():
    scene = landsat((100, 120), bands=(4, 8))
    # As Landsat has it: the centres of the first pixels of both bands coincide.
    fine = from_origin(399_985 + 7.5, 5_700_015 - 7.5, 15, 15)
    save("B8.TIF", counts((199, 239), 8)[None], transform=fine)
    red = product("reflectance", scene)
    assert_allclose(product("reflectance", scene, "--bands", "4,8")[0, ::2, ::2], red)
    with rasterio.open("out.tif") as file:
        assert file.transform == fine

    coarse = from_origin(399_985 - 1500, 5_700_015 + 1500, 3000, 3000)
    save("sun.tif", np.tile([[[30.0, 40.0, 50.0]]], (1, 2, 1)), transform=coarse)
    zenith = 30 + 10 * (np.arange(120) + 0.5) / 100
    found = product("reflectance", scene, "--sun-zenith", "sun.tif")
    assert_allclose(found, red * 0.5 / np.cos(np.radians(zenith)), atol=1e-6, rtol=0)
    save("sun.tif", np.full((1, 2, 2), 30.0), transform=from_origin(0, 0, 3000, 3000))
    with pytest.raises(AssertionError, match="does not cover the scene"):
        product("reflectance", scene, "--sun-zenith", "sun.tif")


@pytest.mark.parametrize("layout", ["tiles", "LZW strips"])
def test_a_full_scene_takes_little_memory(layout):
    scene = landsat(satellite.LARGE, bands=(3, 4, 5), layout=layout)
    for job in ["index", "composite", "reflectance"]:
        line = ["spectral", job, scene, "--rayleigh", "--threads", 1, "-o", "out.tif"]
        assert peak_bytes(*line)[0] < 256e6
    for file in Path().iterdir():
        file.unlink()


def real_scene(name):
    folder = Path(FOLDER, name)
    return folder, lambda band: read(next(folder.glob(f"*{band}.TIF")))


@real
def test_landsat_5():
    folder, band = real_scene("landsat5_l1")
    distance = 1 - 0.01672 * np.cos(np.radians(0.9856 * (227 - 4)))
    limits = [(-1.52, 169), (-2.84, 333), (-1.17, 264), (-1.51, 221), (-0.37, 30.2)]
    limits += [(1.238, 15.303), (-0.15, 16.5)]
    radiance = [
        low + (high - low) * (band(f"B{n + 1}") - 1) / 254
        for n, (low, high) in enumerate(limits)
    ]
    kelvin = 1260.56 / np.log(607.76 / radiance.pop(5) + 1)
    e0 = np.reshape([1958, 1827, 1551, 1036, 214.9, 80.65], (-1, 1, 1))
    expected = (
        np.pi
        * np.array(radiance)
        * distance**2
        / (e0 * np.sin(np.radians(49.75588889)))
    )
    assert_allclose(product("reflectance", folder), expected, atol=1e-6, rtol=0)
    assert_allclose(product("temperature", folder), kelvin, atol=1e-3, rtol=0)
    assert abs(np.nanmean(kelvin) - 296.66) < 0.01


@real
def test_landsat_8():
    folder, _ = real_scene("landsat8_c1_l1")
    found = [
        product(job, folder)[..., 20, 20]
        for job in ["reflectance", "index", "temperature"]
    ]
    assert_allclose(
        [*found[0][3:5], found[1]], [0.099657, 0.319342, 0.524308], atol=1e-6
    )
    assert abs(found[2] - 300.385) < 1e-3
    assert product("composite", folder, "--bands", "5,8,3").shape == (4, 82, 82)


@real
def test_the_correction_moves_level_1_towards_the_usgs_s_level_2():
    (first, _), (second, band) = map(real_scene, ["landsat8_c2_l1", "landsat8_c2_l2"])
    surface = product("reflectance", second)
    assert_allclose(surface[2], 2.75e-5 * band("SR_B4") - 0.2, atol=1e-6, rtol=0)
    assert_allclose(
        product("temperature", second), 0.00341802 * band("ST_B10") + 149, atol=1e-3
    )
    top, ground = (
        np.nanmedian(
            product("reflectance", first, *how)[:3, :-1, 1:] - surface[:3], (1, 2)
        )
        for how in ([], ["--rayleigh"])
    )
    print("above Level 2 in blue, green and red:", top, "and corrected:", ground)
    assert all(abs(ground) < 0.5 * top)


@real
def test_sentinel_2():
    scene = Path(FOLDER, "sentinel2_l2a_12band.tif")
    assert abs(np.median(product("index", scene, "--offset", 0)) - 0.511) < 1e-3
    assert abs(np.median(product("index", scene, "--offset", -1000)) - 0.837) < 1e-3
    assert product("composite", scene).shape == (4, 237, 247)
    with pytest.raises(AssertionError, match="give --offset -1000"):
        product("index", scene)


@real
def test_an_index_of_level_2_counts_negative_reflectance_as_0():
    folder, band = real_scene("landsat8_c2_l2")
    red, nir = (np.maximum(2.75e-5 * band(f"SR_B{n}") - 0.2, 0) for n in (4, 5))
    with np.errstate(invalid="ignore"):
        assert_allclose(product("index", folder), (nir - red) / (nir + red), atol=1e-4)
