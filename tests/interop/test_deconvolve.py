"""Deconvolution compared with scikit-image, tifffile and ImageJ; PELLICLE_STACKS names a folder of real stacks."""

import json
import os
from pathlib import Path

import blurring
import numpy as np
import pytest
import tifffile
from blurring import error, observe, ours, seam
from command import peak_bytes, pellicle, run
from skimage.restoration import richardson_lucy

FOLDER = os.environ.get("PELLICLE_STACKS")
needs_data = pytest.mark.skipif(not FOLDER, reason="no folder of real stacks was given")
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def test_zero_edges_are_the_textbook_s_and_the_default_is_nearer_the_truth():
    for name, psf, truth, image in blurring.scenes():
        exact = blurring.textbook(image.astype(float), psf.astype(float), 20)
        found = ours(image, psf, "--edges", "zero")[0]
        assert abs(found - exact).max() < 1e-4 * exact.max(), name
        baseline = richardson_lucy(image, psf, 20, clip=False)
        whole = ours(image, psf)[0]
        assert error(whole, truth) < min(error(baseline, truth), error(image, truth)), (
            name
        )
        assert seam(ours(image, psf, "--tile", 64)[0], whole) < 0.01, name


def whole_tiled_and_under_mpirun(image, psf, tile, *options):
    job = ["deconvolve", image, "--psf", psf, "--json", *options]
    pellicle(*job, "-o", "whole.tif")
    report = json.loads(pellicle(*job, "--tile", tile, "-o", "tiled.tif"))
    on_ranks = map(str, [*job, "--tile", tile, "--mpi", "-o", "ranks.tif"])
    ranks = json.loads(run(*MPIRUN, "-n", "3", os.environ["PELLICLE"], *on_ranks))
    assert all(worker["tiles"] > 0 for worker in ranks["workers"])
    assert Path("ranks.tif").read_bytes() == Path("tiled.tif").read_bytes()
    whole, tiled = tifffile.imread("whole.tif"), tifffile.imread("tiled.tif")
    print(f"{report['tiles']} tiles, guard {report['guard']}: {seam(tiled, whole):.2e}")
    assert seam(tiled, whole) < 0.01
    return whole, report


@pytest.mark.parametrize("options", [[], ["--accelerate"]])
def test_a_stack_in_sixteen_tiles(options):
    psf = blurring.gaussian((15, 31, 31), (2.5, 3, 3))
    tifffile.imwrite(
        "image.tif", observe(blurring.cells, (16, 512, 512), psf)[1].astype("u2")
    )
    tifffile.imwrite("psf.tif", psf)
    assert (
        whole_tiled_and_under_mpirun("image.tif", "psf.tif", 128, *options)[1]["tiles"]
        == 16
    )


@needs_data
@pytest.mark.parametrize("options", [[], ["--guard", 100]])
def test_the_dapi_stack(options):
    image, psf = (
        Path(FOLDER, f"dapi_{name}.tif") for name in ["widefield", "psf_born_wolf"]
    )
    sharp, _ = whole_tiled_and_under_mpirun(image, psf, 64, *options)
    blurred = tifffile.imread(image)
    assert sharp.shape == blurred.shape and sharp.max() > 1.5 * blurred.max()
    # Masked edges let light leave the stack and enter it, so only zero edges keep its sum.
    taps = tifffile.imread(psf)
    expected = blurring.textbook(blurred.astype(float), taps / taps.sum(), 20)
    found, _ = ours(blurred, taps, "--edges", "zero", "--psf-as-is")
    assert abs(found - expected).max() < 1e-4 * expected.max()
    assert abs(found.mean() / blurred.mean() - 1) < 1e-3


@needs_data
def test_born_wolf_is_deconwolf_s():
    optics = ["--na", 1.45, "--wavelength", 461, "--index", 1.512]
    pellicle(
        "psf",
        *optics,
        "--voxel",
        "300x130x130",
        "--size",
        "79x101x101",
        "-o",
        "psf.tif",
    )
    theirs = tifffile.imread(Path(FOLDER, "dapi_psf_born_wolf.tif"))
    assert abs(tifffile.imread("psf.tif") - theirs / theirs.sum()).sum() < 1e-3


@needs_data
def test_a_measured_psf_sharpens_its_own_bead_in_place():
    bead = Path(FOLDER, "lightsheet_psf_raw.tif")
    job = [
        "deconvolve",
        bead,
        "--psf",
        bead,
        "--offset",
        142,
        "-o",
        "point.npy",
        "--json",
    ]
    (note,) = json.loads(pellicle(*job))["notes"]
    assert "background of 142" in note and "[30, 71, 64]" in note
    point = np.load("point.npy")
    assert np.unravel_index(point.argmax(), point.shape) == (30, 71, 64)
    assert point.max() > 10.0 * tifffile.imread(bead).max()


LAYOUTS = {
    "plain": {},
    "big-endian, with one directory": {
        "byteorder": ">",
        "imagej": True,
        "truncate": True,
    },
    "in strips": {"compression": "zlib", "rowsperstrip": 100},
    "in tiles": {"compression": "lzw", "tile": (128, 128), "bigtiff": True},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_image_larger_than_the_memory(layout):
    image = np.random.default_rng(1).integers(1, 999, (8, 2000, 2500), np.uint16)
    tifffile.imwrite("image.tif", image, metadata={"axes": "ZYX"}, **LAYOUTS[layout])
    np.save("image.npy", image)
    np.save("psf.npy", blurring.gaussian((5, 9, 9), (1, 1.5, 1.5)))
    job = ["--psf", "psf.npy", "--iterations", 1, "--json"]
    for threads in 2, 8:
        limits = ["--memory", "64M", "--threads", threads, "--preview", "p.png"]
        peak, said = peak_bytes(
            "deconvolve", "image.tif", *job, *limits, "-o", "out.tif"
        )
        assert peak <= json.loads(said)["memory_bytes"] <= 64 << 20 < image.nbytes
    tile = max(json.loads(said)["tile"])
    pellicle("deconvolve", "image.npy", *job, "--tile", tile, "-o", "out.npy")
    assert np.array_equal(tifffile.imread("out.tif"), np.load("out.npy"))


def hyperstack(name, **options):
    """Writes and deconvolves one of 2 x 5 x 3 planes, with a PSF for each channel."""
    stack = np.random.default_rng(1).integers(1, 999, (2, 5, 3, 30, 40), np.uint16)
    psfs = [blurring.gaussian((3, 7, 7), (1, width, width)) for width in (1, 1.5, 2)]
    tifffile.imwrite(name, stack, **options)
    tifffile.imwrite(
        "psfs.tif", np.stack(psfs, 1), imagej=True, metadata={"axes": "ZCYX"}
    )
    pellicle("deconvolve", name, "--psf", "psfs.tif", "-o", "out.tif")
    sharp = tifffile.imread("out.tif")
    for time, channel in np.ndindex(2, 3):
        assert np.array_equal(
            sharp[time, :, channel], ours(stack[time, :, channel], psfs[channel])[0]
        )
    return sharp


SHOW = """
public class Show {
    public static void main(String[] names) {
        var image = new ij.io.Opener().openImage(names[0]);
        var size = image.getCalibration();
        var text = java.util.Arrays.toString(image.getDimensions()) + image.getCompositeMode();
        for (var lut : image.getLuts()) text += " " + Integer.toHexString(lut.getRGB(255));
        System.out.printf("%s %.3f %.3f %s %.1f%n", text, size.pixelWidth, size.pixelDepth, size.getUnit(),
            size.frameInterval);
    }
}
"""


@pytest.mark.parametrize("order", "<>")
def test_imagej_opens_a_hyperstack_as_it_came(order):
    luts = [
        np.outer(colour, range(256)).astype("u1")
        for colour in [(0, 1, 1), (1, 0, 1), (1, 1, 0)]
    ]
    about = {
        "axes": "TZCYX",
        "unit": "um",
        "spacing": 0.3,
        "finterval": 2.5,
        "mode": "composite",
        "LUTs": luts,
    }
    hyperstack(
        "in.tif", imagej=True, byteorder=order, resolution=(8, 8), metadata=about
    )
    Path("Show.java").write_text(SHOW)
    java = [
        "java",
        "-Djava.awt.headless=true",
        "-cp",
        "/usr/share/java/ij.jar",
        "Show.java",
    ]
    before, after = (run(*java, name) for name in ["in.tif", "out.tif"])
    assert after == before and after.startswith(
        "[40, 30, 3, 5, 2]1 ff00ffff ffff00ff ffffff00 0.125 0.300"
    )


def test_an_ome_stack_keeps_its_axes_voxels_and_channels():
    names = ["DAPI", 'α-tubulin <"&">', "Cy5"]
    about = {
        "axes": "TZCYX",
        "PhysicalSizeX": 0.1,
        "PhysicalSizeZ": 0.3,
        "Channel": {"Name": names},
    }
    hyperstack("in.tif", ome=True, metadata=about)
    with tifffile.TiffFile("out.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        assert file.series[0].axes == "TZCYX" and pixels["PhysicalSizeZ"] == 0.3
        assert [channel["Name"] for channel in pixels["Channel"]] == names


def test_an_ome_file_of_several_series_is_refused():
    with tifffile.TiffWriter("in.tif", ome=True) as file:
        for level in 10, 1000:
            file.write(np.full((6, 9, 9), level, np.uint16), metadata={"axes": "ZYX"})
    np.save("psf.npy", np.ones((3, 3, 3)))
    with pytest.raises(AssertionError, match="several images"):
        pellicle("deconvolve", "in.tif", "--psf", "psf.npy", "-o", "out.tif")
