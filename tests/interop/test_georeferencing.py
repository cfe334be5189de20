"""Compares grids, coordinate systems and items with what GDAL reads from the same files."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rasterio
import tifffile
from command import pellicle
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.rpc import RPC
from rasterio.transform import Affine
from rasterio.warp import transform

pytestmark = pytest.mark.filterwarnings(
    "ignore::rasterio.errors.NotGeoreferencedWarning"
)

PHASE = np.angle(np.exp(0.4j * np.arange(16 * 24).reshape(16, 24))).astype("f4")
GRID = Affine(30, 0, 5e5, 0, -30, 4e6)
TURNED = Affine(24, 18, 5e5, 18, -24, 4e6)

# With a longitude and a latitude where each is used.
SYSTEMS = [
    ("EPSG:4326", 10, 50),
    ("EPSG:7844", 140, -30),
    ("EPSG:32719", -70, -30),
    ("EPSG:25832", 9, 50),
    ("EPSG:3031", 40, -75),
    ("EPSG:3413", -40, 70),
    ("EPSG:2193", 174, -41),
    ("EPSG:2263", -74, 41),
    ("EPSG:2056", 8, 47),
    ("EPSG:3035", 10, 50),
    ("EPSG:3857", 10, 50),
    ("EPSG:5070", -100, 40),
    ("EPSG:5514", 15, 50),
    ("EPSG:6933", 10, 50),
    ("EPSG:8857", 10, 50),
    ("EPSG:9377", -73, 5),
    ("EPSG:27572", 2, 47),
    ("EPSG:27700", -2, 53),
    ("EPSG:28992", 5, 52),
    ("+proj=sinu +R=6371007.181", 10, 50),
    ("+proj=moll +datum=WGS84", 10, 50),
    ("+proj=longlat +ellps=intl", 10, 50),
    (
        "+proj=aea +lat_1=29 +lat_2=45 +lat_0=23 +lon_0=-91 +x_0=900 +datum=NAD83 +units=us-ft",
        -95,
        40,
    ),
    ("+proj=stere +lat_0=-90 +lat_ts=-70 +lon_0=3 +datum=WGS84", 40, -75),
    ("+proj=stere +lat_0=90 +k=0.99 +lon_0=3 +datum=WGS84", 40, 75),
    ("+proj=lcc +lat_1=40 +lat_0=40 +k_0=0.999 +lon_0=3 +datum=WGS84", 5, 42),
    ("+proj=lcc +lat_1=40 +lat_2=50 +lat_0=44 +lon_0=3 +y_0=70 +datum=WGS84", 5, 42),
    ("+proj=merc +lat_ts=30 +lon_0=3 +datum=WGS84", 5, 42),
    ("+proj=laea +lat_0=30 +lon_0=3 +datum=WGS84", 5, 42),
    ("+proj=eqc +lat_ts=30 +lon_0=3 +datum=WGS84", 5, 42),
    (
        "+proj=omerc +lat_0=4 +lonc=102 +alpha=323 +gamma=320 +k=0.9998 +datum=WGS84",
        103,
        5,
    ),
    ("+proj=tmerc +lon_0=11 +k=0.9999 +x_0=2000 +ellps=bessel +units=km", 10, 50),
]


def save(path: str, driver: str = "GTiff", **options: Any) -> None:
    options = {"transform": GRID, **options}
    with rasterio.open(
        path, "w", driver, 24, 16, 1, dtype="float32", **options
    ) as file:
        file.write(PHASE, 1)


def unwrapped(source: str, output: str = "out.tif") -> Any:
    pellicle("unwrap", source, "--period", "2pi", "-o", output)
    return rasterio.open(output)


def assert_same_system(
    found: CRS, wanted: CRS, longitude: float, latitude: float
) -> None:
    places = [
        transform("EPSG:4326", crs, [longitude], [latitude]) for crs in (found, wanted)
    ]
    assert np.allclose(*places, rtol=0, atol=1e-8 if wanted.is_geographic else 1e-3)
    # GDAL finds no code for ESRI's longitude and latitude, whose axes are in the other order.
    assert wanted.to_epsg() in (found.to_epsg(), None)


@pytest.mark.parametrize(("name", "longitude", "latitude"), SYSTEMS)
def test_a_system_passes_between_geotiff_and_envi(
    name: str, longitude: float, latitude: float
) -> None:
    wanted = CRS.from_string(name)
    save("a.tif", crs=wanted)
    for source, output in (("a.tif", "b.f32"), ("b.f32", "c.tif")):
        with unwrapped(source, output) as file:
            assert file.transform == GRID
            assert_same_system(file.crs, wanted, longitude, latitude)


@pytest.mark.parametrize("version", ["WKT1_GDAL", "WKT1_ESRI", "WKT2_2019"])
@pytest.mark.parametrize(("name", "longitude", "latitude"), SYSTEMS)
def test_any_wkt_is_the_system_of_its_geotiff(
    version: str, name: str, longitude: float, latitude: float
) -> None:
    wanted = CRS.from_string(name)
    if name == "EPSG:8857" and version == "WKT1_GDAL":
        pytest.skip("WKT 1 has no Equal Earth")
    save("a.tif")
    text = wanted.to_wkt(version=version).replace("&", "&amp;")
    Path("a.tif.aux.xml").write_text(
        f"<PAMDataset><SRS>{text}</SRS></PAMDataset>", "utf-8"
    )
    with rasterio.open(
        "mask.tif", "w", "GTiff", 24, 16, 1, wanted, GRID, "uint8"
    ) as mask:
        mask.write(np.ones((1, 16, 24), "u1"))
    pellicle("unwrap", "a.tif", "--mask", "mask.tif", "-o", "out.tif")
    with rasterio.open("out.tif") as file, rasterio.open("a.tif") as source:
        assert_same_system(file.crs, source.crs, longitude, latitude)


@pytest.mark.parametrize(
    "grid", [TURNED, Affine(-30, 0, 5e5, 0, 30, 4e6), Affine(30, 0, 5e5, 0, 60, 4e6)]
)
def test_envi_holds_a_turned_grid(grid: Affine) -> None:
    save("a.tif", crs="EPSG:3031", transform=grid)
    with unwrapped("a.tif", "b.f32") as file:
        assert file.transform.almost_equals(grid, 1e-9)


def test_envi_as_gdal_writes_it() -> None:
    save("a.img", "ENVI", crs="EPSG:2193", transform=TURNED)
    with unwrapped("a.img") as file, rasterio.open("a.img") as source:
        assert file.transform.almost_equals(source.transform, 1e-9)
    assert (
        tifffile.TiffFile("out.tif").geotiff_metadata["ProjectedCSTypeGeoKey"] == 2193
    )


@pytest.mark.parametrize("world", ["a.tfw", "a.TFW", "a.tifw", "a.wld"])
def test_a_world_file(world: str) -> None:
    tifffile.imwrite("a.tif", PHASE)
    Path(world).write_bytes(b"30,5\r\n1\r\n\r\n2\r\n-30\r\n500015\r\n3999985")
    with unwrapped("a.tif") as file, rasterio.open("a.tif") as source:
        assert file.transform == source.transform != Affine.identity()


def test_what_gdal_keeps_beside_a_baseline_tiff() -> None:
    points = [GroundControlPoint(row, 3 * row + 1, 10 + row, 50, 7) for row in range(4)]
    save("a.tif", transform=None, crs="EPSG:4326", gcps=points, PROFILE="BASELINE")
    assert "GCPList" in Path("a.tif.aux.xml").read_text()
    with unwrapped("a.tif") as file:
        found, system = file.gcps
    assert system.to_epsg() == 4326
    assert [(p.row, p.col, p.x, p.y, p.z) for p in found] == [
        (p.row, p.col, p.x, p.y, p.z) for p in points
    ]


@pytest.mark.parametrize("option", ["RPB", "RPCTXT"])
def test_a_camera_model_beside_a_tiff(option: str) -> None:
    terms = np.arange(80.0).reshape(4, 20).tolist()
    model = RPC(
        1, 2, 3, 4, terms[0], terms[1], 5, 6, 7, 8, terms[2], terms[3], 9, 10, 11, 12
    )
    save("a.tif", transform=None, rpcs=model, PROFILE="BASELINE", **{option: "YES"})
    Path("a.tif.aux.xml").unlink(missing_ok=True)
    with unwrapped("a.tif") as file:
        assert file.rpcs == model


@pytest.mark.parametrize("profile", ["GDALGeoTIFF", "BASELINE"])
def test_items_keep_every_letter(profile: str) -> None:
    text = "R&D &amp; <é> \"近\" 'µm'"
    with rasterio.open(
        "a.tif", "w", "GTiff", 24, 16, 1, None, GRID, "float32", PROFILE=profile
    ) as file:
        file.write(PHASE, 1)
        file.descriptions = [text]
        file.update_tags(NOTE=text, DATA_UNITS="cycles", TIFFTAG_COPYRIGHT="ESA")
        file.update_tags(ns="IMAGERY", SATELLITEID=text)
        file.update_tags(1, DATE="2018-01-06", STATISTICS_MEAN="3")
    with unwrapped("a.tif") as file:
        assert file.descriptions == (text,)
        assert file.tags().items() >= {"NOTE": text, "TIFFTAG_COPYRIGHT": "ESA"}.items()
        assert "DATA_UNITS" not in file.tags()
        assert file.tags(ns="IMAGERY") == {"SATELLITEID": text}
        assert file.tags(1) == {"DATE": "2018-01-06"}


@pytest.mark.parametrize("option", ["TIFF_USE_OVR", "USE_RRD"])
def test_a_replaced_output_has_nothing_of_the_old_one(option: str) -> None:
    save("a.tif", crs="EPSG:3031")
    save("out.tif", crs="EPSG:2193", PROFILE="BASELINE", TFW="YES")
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False, **{option: True}),
        rasterio.open("out.tif", "r+") as file,
    ):
        file.write_mask(PHASE > 0)
        file.build_overviews([2])
    assert len(list(Path().glob("out.*"))) >= 5
    with unwrapped("a.tif") as file:
        assert file.crs.to_epsg() == 3031
    assert [path.name for path in Path().glob("out.*")] == ["out.tif"]
