"""HDF5, netCDF and GMT's grids, against the C libraries: h5py, netCDF4, GDAL and GMT."""

import os
import subprocess

import h5py
import netCDF4
import numpy as np
import pytest
import rasterio
from command import pellicle, run
from numpy.testing import assert_allclose, assert_array_equal
from scenes import wrap

Y, X = np.mgrid[:70, :90]
TRUTH = 0.6 * X + 5 * np.sin(Y / 9)
TRUTH -= 2 * np.pi * round(TRUTH.mean() / (2 * np.pi))
WRAPPED = wrap(TRUTH).astype("f4")
pytestmark = pytest.mark.filterwarnings("ignore:Dataset has no geotransform")


def unwrapped(path, *options):
    pellicle("unwrap", path, "-o", "out.tif", *options)
    with rasterio.open("out.tif") as file:
        return file.read().squeeze(), file.transform, file.crs


def gmt(*arguments):
    return run(f"{os.environ['PELLICLE_CLIENTS']}/bin/gmt", *arguments)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("dtype", ["<f4", ">f8", "f2", "<c8", ">c16"])
@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"chunks": (16, 32), "compression": "gzip", "shuffle": True},
        {"chunks": (33, 17), "compression": "lzf", "shuffle": True, "fletcher32": True},
        {"chunks": (70, 90), "compression": "lzf", "maxshape": (None, 90)},
    ],
    ids=str,
)
def test_what_h5py_writes(libver, dtype, storage):
    values = np.exp(1j * TRUTH) if "c" in dtype else WRAPPED
    with h5py.File("a.h5", "w", libver=libver) as file:
        file.create_dataset("a/b", data=values.astype(dtype), **storage)
        file["a/loop"], file["a/broken"] = file["/"], h5py.SoftLink("/nowhere")
        file["a/dates"] = np.array([[b"20200101", b"20200113"]] * 3)
    assert_allclose(unwrapped("a.h5")[0], TRUTH, atol=2e-3)


def test_a_product_like_nisar_s():
    grid = "/science/LSAR/GUNW/grids/frequencyA/wrappedInterferogram/HH"
    with h5py.File("gunw.h5", "w", fs_strategy="page", fs_page_size=1 << 16) as file:
        group = file.create_group(grid)
        group["xCoordinates"], group["yCoordinates"] = (
            5e5 + 20 * X[0],
            4e6 - 20 * Y[:, 0],
        )
        group["projection"] = np.uint32(32611)
        group["projection"].attrs["epsg_code"] = 32611
        wave = np.where(X < 5, complex(np.nan, np.nan), np.exp(1j * TRUTH))
        layers = {"wrappedInterferogram": wave.astype("c8"), "mask": Y > 2}
        for name, values in (
            layers | {"coherenceMagnitude": 0.9 + 0 * WRAPPED}
        ).items():
            layer = group.create_dataset(name, data=values, compression="gzip")
            layer.attrs["grid_mapping"] = np.bytes_("projection")
            for axis, scale in zip(layer.dims, ["yCoordinates", "xCoordinates"]):
                group[scale].make_scale()
                axis.attach_scale(group[scale])
        # A radar's lines rise in time, and stay in their order.
        file["swaths/time"], file["swaths/HH"] = Y[:, 0] / 1e3, WRAPPED
        file["swaths/time"].make_scale()
        file["swaths/HH"].dims[0].attach_scale(file["swaths/time"])
    beside = ["--coherence", f"gunw.h5:{grid}/coherenceMagnitude", "--mask"]
    phase, transform, crs = unwrapped(
        f"gunw.h5:{grid}/wrappedInterferogram", *beside, f"gunw.h5:{grid}/mask"
    )
    assert_allclose(
        phase, np.where((X < 5) | (Y <= 2), np.nan, TRUTH - 2 * np.pi), atol=1e-4
    )
    assert crs.to_epsg() == 32611 and transform[:6] == (20, 0, 499990, 0, -20, 4000010)
    assert_allclose(unwrapped("gunw.h5:swaths/HH")[0], TRUTH, atol=1e-4)
    command = [os.environ["PELLICLE"], "unwrap", "gunw.h5", "-o", "no.tif"]
    refusal = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "4 rasters" in refusal.stderr and f"{grid}/mask (70 x 90)" in refusal.stderr


def test_a_stack_like_mintpy_s():
    with h5py.File("ifgramStack.h5", "w") as file:
        stack = file.create_dataset(
            "wrapPhase", (3, 70, 90), "f4", chunks=(2, 32, 32), fillvalue=-9999
        )
        stack[:2], stack[2, :32] = [WRAPPED, -WRAPPED], WRAPPED[:32]
        labels = np.ones((3, 70, 90), "i2")
        file.create_dataset("connectComponent", data=labels, compression="lzf")
        place = {"X_FIRST": "-99.5", "X_STEP": "0.01", "Y_FIRST": "19.5"}
        file.attrs.update(place | {"Y_STEP": "-0.01", "X_UNIT": "degrees"})
        file.attrs["WAVELENGTH"] = "0.0555"
    mask = ["--mask", "ifgramStack.h5:/connectComponent"]
    phase, transform, crs = unwrapped("ifgramStack.h5:/wrapPhase", *mask)
    assert_allclose(phase[:2], [TRUTH, -TRUTH], atol=1e-4)
    assert_array_equal(np.isnan(phase[2]), Y >= 32)
    assert crs.to_epsg() == 4326 and transform[:6] == (0.01, 0, -99.5, 0, -0.01, 19.5)
    with rasterio.open("out.tif") as file:
        assert file.tags()["WAVELENGTH"] == "0.0555"
    assert_allclose(unwrapped("ifgramStack.h5:/wrapPhase:2")[0], -TRUTH, atol=1e-4)


@pytest.mark.parametrize("step", [0.25, -0.25])
@pytest.mark.parametrize(
    "kind", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF4_CLASSIC"]
)
def test_netcdf_is_read_as_gdal_reads_it(kind, step):
    with netCDF4.Dataset("a.nc", "w", format=kind) as file:
        for name, size in [("time", None), ("lat", 70), ("lon", 90), ("ends", 2)]:
            file.createDimension(name, size)
        for name, values in [("lat", 20 + step * Y[:, 0]), ("lon", 0.1 * X[0])]:
            axis = file.createVariable(name, "f8", [name])
            axis[:], axis.units = (
                values,
                f"degrees_{'north' if name == 'lat' else 'east'}",
            )
        file.createVariable("lat_bnds", "f8", ["lat", "ends"])
        file["lat"].bounds = "lat_bnds"
        z = file.createVariable("z", "i2", ["time", "lat", "lon"], fill_value=-32768)
        z.scale_factor, z.add_offset = 2e-4, 0.5
        z[0] = np.ma.MaskedArray(WRAPPED, (Y < 3) & (X < 9))
    phase, transform, _ = unwrapped("a.nc")
    with rasterio.open("netcdf:a.nc:z") as file:
        theirs = file.read(1, masked=True) * file.scales[0] + file.offsets[0]
        assert transform.almost_equals(file.transform)
    assert_array_equal(np.isnan(phase), theirs.mask)
    assert abs(wrap(phase - theirs)).max() < 1e-4


@pytest.mark.parametrize("name", ["out.nc", "out.h5", "out.grd"])
@pytest.mark.parametrize("epsg", [4326, 32611])
def test_what_we_write_is_in_place_for_gdal_and_the_c_libraries(name, epsg):
    transform = rasterio.Affine(0.5, 0, 10, 0, -0.25, 40)
    with rasterio.open(
        "a.tif", "w", "GTiff", 90, 70, 1, epsg, transform, np.float32
    ) as file:
        file.write(WRAPPED, 1)
    pellicle("unwrap", "a.tif", "-o", name)
    variable, rows = ("z", slice(None, None, -1)) if "grd" in name else ("data", ...)
    with rasterio.open(f"netcdf:{name}:{variable}") as file:
        assert file.transform.almost_equals(transform) and file.crs.to_epsg() == epsg
        assert_allclose(file.read(1), TRUTH, atol=1e-4)
    for library in [h5py.File, netCDF4.Dataset]:
        with library(name) as file:
            assert_allclose(file[variable][:][rows], TRUTH, atol=1e-4)


@pytest.mark.parametrize("registration", ["-rp", "-rg"])
@pytest.mark.parametrize(
    "region", ["-R0/1800/0/1400 -I4/8", "-R-118/-116/33/34 -I30s -fg"]
)
def test_gmt_s_grids_go_through_and_back(region, registration):
    surface = "XNORM 30 MUL YNORM 9 MUL ADD"
    for name, more in [("truth", ""), ("phase", "WRAP")]:
        gmt(
            "grdmath", *f"{region} {registration} {surface} {more} = {name}.grd".split()
        )
    pellicle("unwrap", "phase.grd", "-o", "unw.grd", "--components", "labels.grd")
    about = [gmt("grdinfo", "-Cn", f"{n}.grd").split() for n in ["unw", "truth"]]
    assert_allclose(*np.array(about, float), atol=1e-4)
    misfit = "unw.grd truth.grd SUB ABS labels.grd ADD = error.grd"
    gmt("grdmath", *misfit.split())
    low, high = gmt("grdinfo", "-Cn", "-L0", "error.grd").split()[4:6]
    assert 1 <= float(low) and float(high) < 1.0001


def test_other_jobs_take_and_give_containers():
    stack = np.random.default_rng(1).poisson(200, (6, 40, 50)).astype("u2")
    psf = np.ones((3, 3, 3), "f4")
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("stack", data=stack, chunks=(2, 16, 16), compression="gzip")
        file["psf"] = psf
    np.save("stack.npy", stack)
    np.save("psf.npy", psf)
    options = ["--psf-as-is", "--iterations", 2, "-o"]
    pellicle("deconvolve", "stack.npy", "--psf", "psf.npy", *options, "out.npy")
    pellicle("deconvolve", "a.h5:/stack", "--psf", "a.h5:/psf", *options, "out.h5")
    pellicle("dprt", "forward", "a.h5:/stack:2", "-o", "radon.nc")
    pellicle("dprt", "inverse", "radon.nc", "--size", "40x50", "-o", "back.h5")
    with h5py.File("out.h5") as sharp, h5py.File("back.h5") as back:
        assert_array_equal(sharp["data"], np.load("out.npy"))
        assert_array_equal(back["data"], stack[1])
    assert not [name for name in os.listdir() if name.startswith(".")]
