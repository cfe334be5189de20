"""A small Sentinel-2 product in the SAFE format, whose bands GDAL writes as JPEG 2000."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

BANDS = [
    "B01",
    "B02",
    "B03",
    "B04",
    "B05",
    "B06",
    "B07",
    "B08",
    "B8A",
    "B09",
    "B10",
    "B11",
    "B12",
]
METRES = dict(zip(BANDS, [60, 10, 10, 10, 20, 20, 20, 10, 20, 60, 60, 20, 20]))
SIDE, LEFT, TOP = 6000, 499_980, 5_700_000
LOSSLESS = {"quality": 100, "reversible": True, "blockxsize": 256, "blockysize": 256}


def save_jp2(path, planes, metres=10, **options):
    count, height, width = planes.shape
    size = {"count": count, "height": height, "width": width, "dtype": planes.dtype}
    ground = {"crs": "EPSG:32633", "transform": from_origin(LEFT, TOP, metres, metres)}
    with rasterio.open(path, "w", "JP2OpenJPEG", **size | ground | options) as file:
        file.write(planes)


def grids(name, zenith, azimuth, attributes=""):
    def grid(tag, nodes):
        rows = "".join(f"<VALUES>{' '.join(map(str, row))}</VALUES>" for row in nodes)
        steps = "<COL_STEP>5000</COL_STEP><ROW_STEP>5000</ROW_STEP>"
        return f"<{tag}>{steps}<Values_List>{rows}</Values_List></{tag}>"

    text = grid("Zenith", zenith) + grid("Azimuth", np.full((3, 3), azimuth))
    return f"<{name}{attributes}>{text.replace('nan', 'NaN')}</{name}>"


def product(level, baseline="05.09"):
    """Gives its folder, and each band's counts on the grid of 10 m. Band k has an offset of -1000 - k."""
    folder, granule = Path(f"S2A_MSIL{level}.SAFE"), f"GRANULE/L{level}_T33UUT"
    random, counts, listed = np.random.default_rng(0), {}, ""
    is_2a = level == "2A"
    files = [(band, METRES[band]) for band in BANDS if band != "B10" or not is_2a]
    for band, metres in [("B04", 20), ("SCL", 20)] * is_2a + files:
        name = f"T33UUT_20230101T101411_{band}"
        name = f"R{metres}m/{name}_{metres}m" if is_2a else name
        path = folder / granule / "IMG_DATA" / f"{name}.jp2"
        path.parent.mkdir(parents=True, exist_ok=True)
        low, high, dtype = (0, 12, "u1") if band == "SCL" else (1500, 6000, "u2")
        plane = random.integers(low, high, (SIDE // metres,) * 2).astype(dtype)
        plane[: 60 // metres] = 0
        save_jp2(path, plane[None], metres, **LOSSLESS)
        counts[band] = plane.repeat(metres // 10, 0).repeat(metres // 10, 1)
        listed += f"<IMAGE_FILE>{granule}/IMG_DATA/{name}</IMAGE_FILE>"
    tag, unit = ("BOA_ADD_OFFSET", "BOA_") if is_2a else ("RADIO_ADD_OFFSET", "")
    offsets = "".join(f'<{tag} band_id="{k}">{-1000 - k}</{tag}>' for k in range(13))
    (folder / f"MTD_MSIL{level}.xml").write_text(
        f'<n1:Level-{level}_User_Product xmlns:n1="psd">'
        f"<PROCESSING_BASELINE>{baseline}</PROCESSING_BASELINE>"
        f'<Granule imageFormat="JPEG2000">{listed}</Granule>'
        f"<{unit}QUANTIFICATION_VALUE>10000</{unit}QUANTIFICATION_VALUE>"
        f"{offsets * (baseline >= '04')}</n1:Level-{level}_User_Product>"
    )
    view = "Viewing_Incidence_Angles_Grids"
    (folder / granule / "MTD_TL.xml").write_text(
        "<Tile><HORIZONTAL_CS_CODE>EPSG:32633</HORIZONTAL_CS_CODE>"
        f"<Geoposition><ULX>{LEFT}</ULX><ULY>{TOP}</ULY></Geoposition>"
        + grids("Sun_Angles_Grid", [[40, 50, 60]] * 3, 160)
        + grids(view, [[8, 8, np.nan]] * 3, 280, ' detectorId="1"')
        + grids(view, [[np.nan, 8, 8]] * 3, 280, ' detectorId="2"')
        + "</Tile>"
    )
    return folder, counts
