"""Generated satellite scenes, rasterio's way with them, and the viewer in Chromium."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import rasterio
from playwright.sync_api import sync_playwright
from rasterio.transform import from_origin
from scipy import ndimage

LARGE = (3500, 32000)
GROUND = {"crs": "EPSG:32632", "transform": from_origin(399_985, 5_700_015, 30, 30)}
TILED = {"tiled": True, "blockxsize": 256, "blockysize": 256}
LAYOUTS = {
    "tiles": TILED,
    "strips": {},
    "deflated tiles": TILED | {"compress": "deflate", "predictor": 2},
    "LZW tiles": TILED | {"compress": "lzw", "predictor": 2},
    "LZW strips": {"compress": "lzw"},
}
OFFLINE = ["--disable-background-networking", "--disable-component-update"]


def counts(shape, band):
    """Hills and noise, with a corner of fill."""
    random = np.random.default_rng(band)
    patch = ndimage.gaussian_filter(random.normal(size=(700, 1900)), 25, mode="wrap")
    patch = 14_000 + 2000 * patch / patch.std() + random.normal(0, 60, patch.shape)
    repeats = np.ceil(np.divide(shape, patch.shape)).astype(int)
    plane = np.tile(patch.astype(np.uint16), repeats)[: shape[0], : shape[1]]
    plane[: shape[0] // 8, : shape[0] // 8] = 0
    return plane


def save(path, bands, **profile):
    count, height, width = bands.shape
    size = {"count": count, "height": height, "width": width, "dtype": bands.dtype}
    with rasterio.open(path, "w", "GTiff", **size | GROUND | profile) as file:
        file.write(bands)


def partly_hidden(path, kind):
    """Saves green, red and near infrared, whose upper half GDAL takes for no data."""
    bands = np.full((3, 400, 600), [[[900]], [[1000]], [[4000]]], np.uint16)
    bands[:, :200] = 7
    valid = bands[0] != 7
    if kind == "alpha":
        alpha = (65535 * valid[None]).astype(np.uint16)
        save(path, np.concatenate([bands, alpha]), photometric="RGB", alpha="YES")
    else:
        save(path, bands)
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=kind == "internal mask"),
        rasterio.open(path, "r+") as file,
    ):
        for band, name in enumerate(["green", "red", "nir"], 1):
            file.set_band_description(band, name)
        if "mask" in kind:
            file.write_mask(valid)
    if kind == "aux.xml":
        nodata = '<PAMRasterBand band="{}"><NoDataValue>7</NoDataValue></PAMRasterBand>'
        text = "".join(nodata.format(band) for band in (1, 2, 3))
        Path(f"{path}.aux.xml").write_text(f"<PAMDataset>{text}</PAMDataset>")
    return bands


def landsat(shape, bands=(2, 3, 4, 5, 6, 7, 10), layout="tiles"):
    """Of Landsat 8, under a sun 60 degrees from the zenith."""
    lines = ["GROUP = L1", "SPACECRAFT_ID = LANDSAT_8", "SENSOR_ID = OLI_TIRS"]
    lines += ["SUN_ELEVATION = 30", "SUN_AZIMUTH = 150"]
    for n in bands:
        save(f"B{n}.TIF", counts(shape, n)[None], **LAYOUTS[layout])
        constants = {"REFLECTANCE_MULT": 2e-5, "REFLECTANCE_ADD": -0.1}
        constants |= {"RADIANCE_MULT": "6.6840E-04", "RADIANCE_ADD": 0.1}
        constants |= {"K1_CONSTANT": 774.8853, "K2_CONSTANT": 1321.0789}
        constants |= {"FILE_NAME": f"B{n}.TIF"}
        lines += [f"{key}_BAND_{n} = {value}" for key, value in constants.items()]
    Path("MTL.txt").write_text("\n".join([*lines, "END_GROUP = L1", "END"]))
    return "MTL.txt"


def ndvi_of(red, nir):
    """In float32 and in place; the gain and the sun cancel."""
    difference = np.subtract(nir, red, dtype=np.float32)
    total = np.add(nir, red, dtype=np.float32)
    total -= 10_000
    difference /= total
    difference[(red == 0) | (nir == 0)] = np.nan
    return difference


def rasterio_ndvi(output, by_windows):
    with rasterio.open("B4.TIF") as red, rasterio.open("B5.TIF") as nir:
        size = {"count": 1, "height": red.height, "width": red.width}
        profile = size | GROUND | TILED | {"dtype": "float32", "nodata": np.nan}
        rows, columns = red.shape
        if by_windows:
            rows, columns = 256, 2048 if red.profile["tiled"] else red.width
        with rasterio.open(output, "w", "GTiff", **profile) as file:
            for top in range(0, red.height, rows):
                for left in range(0, red.width, columns):
                    bottom = min(top + rows, red.height)
                    window = (top, bottom), (left, min(left + columns, red.width))
                    pair = (band.read(1, window=window) for band in (red, nir))
                    file.write(ndvi_of(*pair), 1, window=window)


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextlib.contextmanager
def viewer(*arguments):
    """Gives its address."""
    command = [os.environ["PELLICLE"], "view", "--json", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.kill()


def settle(page):
    """Until every pane is drawn."""
    page.wait_for_selector(".pane[aria-busy=false]")
    page.wait_for_selector(".pane[aria-busy=true]", state="detached")
