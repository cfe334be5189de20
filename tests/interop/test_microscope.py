"""PSFs against psfmodels, and OME files as tifffile and ome-types write and read them."""

import json
import os
import subprocess
import uuid
from pathlib import Path

import blurring
import numpy as np
import ome_types
import psfmodels
import pytest
import tifffile
from command import pellicle
from microscope import OBJECTIVE, WIDE, image, ome, save, stack
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter

OPTICS = ["--na", 1.4, "--index", 1.515, "--voxel", "250x100x100"]


def expected(data):
    """From a bare array, with the optics as options."""
    results = []
    for channel, light in zip(
        data,
        (["--wavelength", 461], ["--wavelength", 520, "--excitation", 488]),
        strict=True,
    ):
        np.save("bare.npy", channel)
        pellicle("deconvolve", "bare.npy", *OPTICS, *light, "-o", "bare.out.npy")
        results.append(np.load("bare.out.npy"))
    return np.array(results)


def check(path, data, number=0):
    np.testing.assert_allclose(tifffile.imread(path), expected(data), rtol=1e-4)
    written = ome_types.from_tiff(path, validate=True)
    (own,) = written.images
    assert own.stage_label.name == f"A & {number}"
    assert written.instruments[0].objectives[0].lens_na == 1.4
    places = {
        (one.the_c, one.the_z): (one.position_x, one.position_z)
        for one in own.pixels.planes
    }
    assert places == {(c, z): (number + 0.5, 10 * c + z) for c, z in np.ndindex(2, 6)}


def refusal(*arguments):
    command = [os.environ["PELLICLE"], "deconvolve", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (1, 2)
    return done.stderr


def test_full_metadata_needs_no_option():
    data, whole = stack(), '<TiffData PlaneCount="12"/>'
    save("in.ome.tif", data, ome(OBJECTIVE + image(0, whole)))
    pellicle("deconvolve", "in.ome.tif", "-o", "out.ome.tif")
    check("out.ome.tif", data)
    for second, cause in [
        ("", "wavelength of channel 2"),
        (WIDE + ' AcquisitionMode="STED"', "STED"),
    ]:
        save("in.ome.tif", data, ome(OBJECTIVE + image(0, whole, (WIDE, second))))
        assert cause in refusal("in.ome.tif", "-o", "out.ome.tif")


@pytest.mark.parametrize("holder", ["each", "first", "companion"])
@pytest.mark.parametrize("planes", [1, 6])
def test_a_set_is_one_image_whichever_of_its_files_are_named(holder, planes):
    data = stack()
    names = [f"set_{k}.ome.tif" for k in range(12 // planes)]
    ids = [uuid.uuid4().urn for _ in range(13)]
    runs = "".join(
        f'<TiffData FirstC="{k * planes // 6}" FirstZ="{k * planes % 6}" IFD="0" PlaneCount="{planes}">'
        f'<UUID FileName="{name}">{ids[k]}</UUID></TiffData>'
        for k, name in enumerate(names)
    )
    body, master = (
        OBJECTIVE + image(0, runs),
        {"first": names[0], "companion": "set.companion.ome"}.get(holder),
    )
    for k, (name, own) in enumerate(
        zip(names, data.reshape(-1, planes, 40, 48), strict=True)
    ):
        link = f'<BinaryOnly MetadataFile="{master}" UUID="{ids[0 if holder == "first" else 12]}"/>'
        save(
            name,
            own,
            ome(body if master in (None, name) else link, f' UUID="{ids[k]}"'),
        )
    if holder == "companion":
        Path(master).write_text(ome(body, f' UUID="{ids[12]}"'))
    for inputs in ([names[-1]], names, [master or names[0]]):
        pellicle("deconvolve", *inputs, "-o", "out.ome.tif")
        check("out.ome.tif", data)
    assert "would overwrite an input" in refusal(names[0], "-o", names[1])
    kept = Path(names[1]).read_bytes()
    Path(names[1]).write_bytes(kept.replace(ids[1].encode(), ids[12][::-1].encode()))
    assert "another acquisition" in refusal(names[0], "-o", "out.ome.tif")
    Path(names[1]).write_bytes(kept)
    if holder == "companion":
        for aperture in ("1.4", "1.2"):
            Path(master).write_text(ome(body.replace('"1.4"', f'"{aperture}"')))
            report = json.loads(
                pellicle("deconvolve", names[0], "-o", "all/", "--json")
            )
            assert report["skipped"] == 0
    os.remove(names[1])
    assert names[1] in refusal(names[0] + ":series1", "-o", "out.ome.tif")


def test_each_series_is_deconvolved_alone():
    data = [stack(), stack()]
    images = "".join(
        image(k, f'<TiffData IFD="{12 * k}" PlaneCount="12"/>') for k in range(2)
    )
    save("wells.ome.tif", np.array(data), ome(OBJECTIVE + images))
    assert "give -o a folder" in refusal("wells.ome.tif", "-o", "out.ome.tif")
    report = json.loads(pellicle("deconvolve", "wells.ome.tif", "-o", "out/", "--json"))
    assert len(report["results"]) == 2
    for k in range(2):
        check(f"out/wells_series{k + 1}.sharp.ome.tif", data[k], k)
    pellicle("deconvolve", "wells.ome.tif:series2", "-o", "second.ome.tif")
    check("second.ome.tif", data[1], 1)


@pytest.mark.parametrize("is_ome", [False, True])
def test_tifffiles_series_may_differ_in_shape(is_ome):
    data = [stack()[0], stack()[0, :5, :30].astype("f4")]
    with tifffile.TiffWriter("two.tif", ome=is_ome) as file:
        for one in data:
            file.write(one, metadata={"axes": "ZYX"})
    psf = blurring.gaussian((3, 5, 5), (1, 1, 1))
    results = [blurring.ours(one, psf)[0] for one in data]
    pellicle("deconvolve", "two.tif", "--psf", "psf.npy", "-o", "{name}.npy")
    for k, result in enumerate(results):
        assert_array_equal(np.load(f"two_series{k + 1}.npy"), result)


def test_a_thumbnail_and_a_stopped_acquisition_keep_their_optics():
    data = stack()[0]
    whole = image(0, '<TiffData PlaneCount="6"/>', [WIDE]).replace('C="2"', 'C="1"')
    small = image(1, '<TiffData IFD="6"/>', [WIDE]).replace('C="2"', 'C="1"')
    small = small.replace('X="48" SizeY="40" SizeZ="6"', 'X="8" SizeY="8" SizeZ="1"')
    save("in.ome.tif", data, ome(OBJECTIVE + whole + small))
    tifffile.imwrite("in.ome.tif", data[0, :8, :8], append="force", metadata=None)
    pellicle("deconvolve", "in.ome.tif", "-o", "out.npy")
    np.testing.assert_allclose(np.load("out.npy"), expected([data, data])[0], rtol=1e-4)
    save("in.ome.tif", data[:5], ome(OBJECTIVE + whole))
    assert "--axes ZYX" in refusal("in.ome.tif:series1", "-o", "out.npy")
    pellicle("deconvolve", "in.ome.tif", "--axes", "ZYX", "-o", "out.npy")
    short = expected([data[:5], data[:5]])[0]
    np.testing.assert_allclose(np.load("out.npy"), short, rtol=1e-4)


def test_exchanging_tiles_agree_around_a_hole():
    data = np.tile(stack()[0], (4, 1, 1)) * np.linspace(1, 3, 48, dtype="f4")
    data[6:18, 8:32, 10:40] = np.nan
    psf = blurring.gaussian((5, 5, 5), (1, 1, 1))
    whole, tiled = (
        blurring.ours(data, psf, "--iterations", 6, *tiles)[0]
        for tiles in ([], ["--tile", 16, "--exchange", 1])
    )
    measured = np.isfinite(data)
    np.testing.assert_allclose(tiled[measured], whole[measured], rtol=1e-3)


def test_auto_is_not_misled_by_hot_pixels_or_a_blank_frame():
    random, psf = np.random.default_rng(1), blurring.gaussian((17, 17), (2, 2))
    truth = gaussian_filter((random.random((128, 128)) > 0.99) * 30.0, 0.8) + 0.5
    clean = random.poisson(gaussian_filter(truth, 2) * 600).astype("u2")
    hot = clean.copy()
    hot.flat[random.integers(0, hot.size, 30)] = 20000
    np.save("psf.npy", psf)

    def chosen(data, axes):
        np.save("in.npy", data)
        options = ["--psf", "psf.npy", "--accelerate", "--iterations", "auto", "--json"]
        said = pellicle("deconvolve", "in.npy", *options, "--axes", axes, "-o", "o.npy")
        return json.loads(said)["iterations"][0]

    count = chosen(clean, "YX")
    assert count > 10 and chosen([clean, 0 * clean, clean], "TYX") == count
    assert chosen(hot, "YX") == pytest.approx(count, rel=0.25)


def model(*options):
    pellicle(
        "psf",
        "--wavelength",
        520,
        "--index",
        1.515,
        "--voxel",
        "100x30x30",
        "--size",
        "41x61x61",
        *options,
        "-o",
        "psf.npy",
    )
    psf = np.load("psf.npy")
    return psf / psf.max()


@pytest.mark.parametrize(
    "na, index, depth",
    [(1.4, 1.515, 0), (1.25, 1.33, 10), (1.4, 1.33, 5), (1.4, 1.47, 30)],
)
def test_gibson_lanni_is_that_of_psfmodels(na, index, depth):
    def theirs(z, nx):
        optics = {"NA": na, "wvl": 0.52, "ns": index, "pz": depth, "dxy": 0.03}
        return psfmodels.make_psf(z, nx, model="scalar", normalize=True, **optics)

    z = depth + np.arange(-2, 2 + depth / 2, 0.005)
    focus = z[theirs(z, 3)[:, 1, 1].argmax()]
    expected = theirs(focus + 0.1 * np.arange(-20, 21), 61)
    options = ["--na", na, "--sample-index", index]
    assert abs(model(*options, "--depth", depth) - expected).max() < 0.02
    assert abs(model(*options, "--depth", -depth)[::-1] - expected).max() < 0.02


@pytest.mark.parametrize("pinhole", [0.5, 1, 2])
def test_the_confocal_model_is_that_of_psfmodels(pinhole):
    optics = {
        "NA": 1.4,
        "ex_wvl": 0.488,
        "em_wvl": 0.52,
        "ns": 1.515,
        "dxy": 0.03,
        "dz": 0.1,
    }
    expected = psfmodels.confocal_psf(
        41, 61, pinhole_au=pinhole, model="scalar", **optics
    )
    found = model(
        "--na",
        1.4,
        "--model",
        "confocal",
        "--excitation",
        488,
        "--pinhole",
        pinhole,
        "--sample-index",
        1.515,
    )
    assert abs(found - expected / expected.max()).max() < 0.02
