"""Compressed and cloud-optimised results, as GDAL and tifffile read them."""

import json
from pathlib import Path

import networks
import numpy as np
import pytest
import rasterio
import tifffile
from command import pellicle, run
from numpy.testing import assert_allclose, assert_array_equal
from satellite import landsat

# Debian's python3-gdal has it.
VALIDATE = ["/usr/bin/python3", "-m"]
VALIDATE += ["osgeo_utils.samples.validate_cloud_optimized_geotiff", "--full-check=yes"]
OPTICS = "--na 1.2 --wavelength 520 --index 1.33 --voxel 300x100x100"
JOBS = [
    "spectral reflectance MTL.txt",
    "spectral composite MTL.txt",
    "unwrap phase.npy",
    "dprt forward square.npy",
    f"psf {OPTICS}",
    f"deconvolve stack.npy {OPTICS} --iterations 2 --tile 32",
]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("codec", ["deflate", "zstd"])
def test_every_job_compresses_and_loses_nothing(job, codec):
    landsat((300, 700), (2, 3, 4))
    y, x = np.mgrid[:61, :61]
    np.save("phase.npy", np.angle(np.exp(1j * x * y / 90)))
    np.save("square.npy", (x * y % 251).astype("u1"))
    np.save("stack.npy", np.array([x + y + z for z in range(5)], "u2"))
    pellicle(*job.split(), "-o", "plain.tif")
    pellicle(*job.split(), "-o", "small.tif", "--compress", codec)
    assert_array_equal(tifffile.imread("small.tif"), tifffile.imread("plain.tif"))
    with rasterio.open("small.tif") as small, rasterio.open("plain.tif") as plain:
        assert small.compression.name == codec and small.transform == plain.transform
        assert (small.tags(), small.descriptions) == (plain.tags(), plain.descriptions)
        assert_array_equal(small.read(), plain.read())
    assert not list(Path().glob(".*")) + list(Path().glob("*.resume"))


@pytest.mark.parametrize("job", ["reflectance", "index", "composite"])
def test_a_cog_is_valid_and_its_overviews_are_gdals_averages(job):
    scene = landsat((1100, 2100), (2, 3, 4, 5))
    pellicle("spectral", job, scene, "-o", "plain.tif")
    pellicle("spectral", job, scene, "-o", "cog.tif", "--cog")
    said = run(*VALIDATE, "cog.tif")
    assert "is a valid" in said and "warning" not in said
    about = json.loads(run("gdalinfo", "-json", "cog.tif"))
    structure = about["metadata"]["IMAGE_STRUCTURE"]
    assert (structure["LAYOUT"], structure["COMPRESSION"]) == ("COG", "DEFLATE")
    run("gdaladdo", "-r", "average", "plain.tif", "2")
    for level in ({}, {"overview_level": 0}):
        with (
            rasterio.open("cog.tif", **level) as ours,
            rasterio.open("plain.tif", **level) as theirs,
        ):
            slack = 1 if job == "composite" else 1e-6
            # GDAL leaves a pixel opaque if any under it is.
            own, other = (1.0 * file.read()[:3] for file in (ours, theirs))
            assert_allclose(own, other, atol=slack * len(level))
            assert (ours.crs, ours.transform) == (theirs.crs, theirs.transform)


def test_a_networks_results_are_cloud_optimised():
    stack = networks.make("bowl", 96, dates=6)
    networks.write(stack, Path("pairs"))
    networks.unwrap(stack, Path("pairs"), "--cog")
    results = list(Path("pairs/out").glob("*.tif"))
    assert len(results) > 4
    for path in results:
        with rasterio.open(path) as file:
            assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
