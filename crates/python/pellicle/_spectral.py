"""Products of multispectral scenes.

A scene is an array of (bands, rows, columns), or the path of a Landsat MTL file or a GeoTIFF.
"""

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, Execution, Path, filled, masked_like, one

Band = int | str
Scene = ArrayLike | Path


class SceneOptions(Execution, total=False):
    sensor: Path | None
    band_names: Sequence[Band]
    scale: float | None
    offset: float | None
    nodata: float | None
    date: str | datetime.date | None
    pressure: float | None
    # Degrees, or a coarse grid of them.
    sun_zenith: ArrayLike | None
    sun_azimuth: ArrayLike | None
    view_zenith: ArrayLike | None
    view_azimuth: ArrayLike | None


def reflectance(
    scene: Scene,
    bands: Sequence[Band] = (),
    *,
    rayleigh: bool = False,
    **about: Unpack[SceneOptions],
) -> Array:
    """Of each band, as float32 with NaN for no data. `rayleigh` removes what molecules add."""
    return _product("reflectance", scene, about, bands=bands, rayleigh=rayleigh)


def index(
    scene: Scene,
    kind: Literal["ndvi", "ndwi", "nbr"] | tuple[Band, Band] = "ndvi",
    *,
    rayleigh: bool = False,
    green: Band | None = None,
    red: Band | None = None,
    nir: Band | None = None,
    swir: Band | None = None,
    **about: Unpack[SceneOptions],
) -> Array:
    """A named index, or (a - b) / (a + b) of any two bands.

    A negative reflectance counts as 0, and the index is NaN where both are 0.
    `green`, `red`, `nir` and `swir` say which band that is, if the scene does not.
    """
    roles = {"green": green, "red": red, "nir": nir, "swir": swir}
    which: dict[str, object] = {"index" if isinstance(kind, str) else "bands": kind}
    which |= {role: str(band) for role, band in roles.items() if band is not None}
    return _product("index", scene, about, **which, rayleigh=rayleigh)


def temperature(
    scene: Scene, band: Band | None = None, **about: Unpack[SceneOptions]
) -> Array:
    """Kelvin, by default of the first thermal band."""
    return _product("temperature", scene, about, bands=[] if band is None else [band])


def composite(
    scene: Scene,
    bands: Sequence[Band] = (),
    *,
    rayleigh: bool = False,
    stretch: tuple[float, float] | None = None,
    range: tuple[float, float] | None = None,
    gain: float | tuple[float, float, float] = 1,
    gamma: float = 1,
    **about: Unpack[SceneOptions],
) -> Array:
    """Bytes of (rows, columns, 4), ready for `imshow`; by default in natural colour.

    Each band runs between the percentiles of `stretch`, 2 and 98, or over `range`.
    """
    tone = {"stretch": stretch, "range": range, "gamma": gamma, "rayleigh": rayleigh}
    gains = np.broadcast_to(gain, 3)
    planes = _product("composite", scene, about, bands=bands, gain=gains, **tone)
    return np.moveaxis(np.asarray(planes), 0, -1)


def _product(product: str, scene: Scene, about: Mapping[str, Any], **own: Any) -> Array:
    options, arrays = {**about, **own}, []
    for name in ["bands", "band_names"]:
        if isinstance(options.get(name), str):
            raise TypeError(f"{name} is a list of names, not one text")
        if options.get(name) is not None:
            options[name] = [str(band) for band in options[name]]
    for name in [name for name in options if name.endswith(("_zenith", "_azimuth"))]:
        if np.ndim(options[name]):
            arrays.append((name, filled(options.pop(name), np.nan)))
    if isinstance(scene, str | os.PathLike):
        options["path"] = scene
    else:
        arrays.append(("scene", filled(scene, np.nan)))
    return masked_like(one("spectral", arrays, product=product, **options), scene)
