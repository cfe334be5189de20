"""Products of multispectral scenes.

A scene is an array of (bands, rows, columns), the path of a product or a GeoTIFF, or a list of
the paths of its bands.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, Path, filled, masked_like, one, with_help
from ._options import (
    CompositeOptions,
    IndexOptions,
    ReflectanceOptions,
    TemperatureOptions,
)

Band = int | str
Scene = ArrayLike | Path | Sequence[Path]


@with_help(ReflectanceOptions)
def reflectance(
    scene: Scene,
    bands: Sequence[Band] = (),
    *,
    rayleigh: bool = False,
    **about: Unpack[ReflectanceOptions],
) -> Array:
    """Returns the reflectance of each band, as float32 with NaN for no data.

    `rayleigh` corrects for Rayleigh scattering.
    """
    return _product("reflectance", scene, about, bands=bands, rayleigh=rayleigh)


@with_help(IndexOptions)
def index(
    scene: Scene,
    kind: Literal["ndvi", "ndwi", "nbr"] | tuple[Band, Band] = "ndvi",
    *,
    rayleigh: bool = False,
    green: Band | None = None,
    red: Band | None = None,
    nir: Band | None = None,
    swir: Band | None = None,
    **about: Unpack[IndexOptions],
) -> Array:
    """Returns a named index, or (a - b) / (a + b) of any two bands.

    `kind` is the name or the two bands, which may also be given as `index` or as `bands`. A negative
    reflectance counts as 0, and the index is NaN where both are 0. `green`, `red`, `nir` and `swir`
    identify those bands if the scene does not.
    """
    roles = {"green": green, "red": red, "nir": nir, "swir": swir}
    which: dict[str, object] = {}
    if not (isinstance(kind, str) and kind == "ndvi"):
        which["index" if isinstance(kind, str) else "bands"] = kind
    which |= {role: str(band) for role, band in roles.items() if band is not None}
    return _product("index", scene, about, **which, rayleigh=rayleigh)


@with_help(TemperatureOptions)
def temperature(
    scene: Scene, band: Band | None = None, **about: Unpack[TemperatureOptions]
) -> Array:
    """Returns the temperature in kelvin, by default from the first thermal band."""
    which = {} if band is None else {"bands": [band]}
    return _product("temperature", scene, about, **which)


@with_help(CompositeOptions)
def composite(
    scene: Scene,
    bands: Sequence[Band] = (),
    *,
    rayleigh: bool = False,
    stretch: tuple[float, float] | None = None,
    range: tuple[float, float] | None = None,
    gain: float | tuple[float, float, float] = 1,
    gamma: float = 1,
    **about: Unpack[CompositeOptions],
) -> Array:
    """Returns an RGBA picture for `imshow`, as uint8 of shape (rows, columns, 4).

    The default bands give natural colour. Each band is stretched between the percentiles in
    `stretch` (by default 2 and 98), or over the values in `range`.
    """
    tone = {"stretch": stretch, "range": range, "gamma": gamma, "rayleigh": rayleigh}
    return _product("composite", scene, about, bands=bands, gain=gain, **tone)


def _product(product: str, scene: Scene, about: Mapping[str, Any], **own: Any) -> Array:
    for name in own.keys() & about.keys():
        if about[name] is not None:
            raise ValueError(f"`{name}` is given twice: leave one of them out")
    options, arrays = {**about, **own}, []
    for name in ["bands", "band_names"]:
        if isinstance(options.get(name), str):
            options[name] = options[name].split(",")
        if options.get(name) is not None:
            options[name] = [str(band) for band in options[name]]
    for name in [name for name in options if name.endswith(("_zenith", "_azimuth"))]:
        if np.ndim(options[name]):
            arrays.append((name, filled(options.pop(name), np.nan)))
    if not isinstance(options.get("mask"), str | os.PathLike | None):
        arrays.append(("mask", filled(options.pop("mask"), 0)))
    if isinstance(scene, str | os.PathLike):
        options["path"] = scene
    elif isinstance(scene, list | tuple) and _are_paths(scene):
        options["path"] = list(scene)
    else:
        arrays.append(("scene", filled(cast("ArrayLike", scene), np.nan)))
    result = one(f"spectral {product}", arrays, **options)
    if product == "composite" or options.get("picture"):
        return np.moveaxis(result, 0, -1)
    return masked_like(result, scene)


def _are_paths(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(item, str | os.PathLike) for item in items)
