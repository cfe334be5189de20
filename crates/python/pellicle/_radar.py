"""The radar chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, call, filled, has_mask, with_help
from ._options import InsarOptions


@dataclass(frozen=True)
class Interferometry:
    """The results of `insar`, on the multilooked grid of the reference.

    The result of a step that was skipped is None.
    """

    interferogram: Array
    coherence: Array
    removed: Array | None = None
    filtered: Array | None = None
    unwrapped: Array | None = None
    components: Array | None = None
    displacement: Array | None = None
    warp: Array | None = None
    ramp: Array | None = None
    displacement_unit: str | None = None


@with_help(InsarOptions)
def insar(
    reference: ArrayLike,
    secondary: ArrayLike,
    *,
    subtract_phase: ArrayLike | None = None,
    height: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    **options: Unpack[InsarOptions],
) -> Interferometry:
    """Coregisters two complex images, forms their interferogram, flattens, filters and unwraps.

    For `coregister` and `flatten`, pass True to estimate the step's parameters, False to skip it,
    or the `warp` or the `ramp` of an earlier result. The phase in `subtract_phase`, or the one that
    `height` and `height_of_ambiguity` imply, is removed. An `alpha` of 0 skips the filter. `mask`
    is true where the result is to be unwrapped.

    With a `wavelength`, the result includes the displacement, which is NaN where the phase is
    noise. That also needs one of `flatten`, `subtract_phase` and `estimate_ramp`, since one pair of
    images cannot distinguish a ramp from broad deformation.
    """
    given = [
        ("reference", reference, 0),
        ("secondary", secondary, 0),
        ("mask", mask, 0),
    ]
    layers = [("subtract_phase", subtract_phase, np.nan), ("height", height, np.nan)]
    arrays = [
        (name, filled(values, fill))
        for name, values, fill in [*given, *layers]
        if values is not None
    ]
    results, report = call("insar", arrays, options)
    if any(map(has_mask, [reference, secondary, subtract_phase, height])):
        is_missing = results["interferogram"] == 0
        for name in results.keys() - {"components"}:
            unknown = is_missing | np.isnan(results[name])
            results[name] = np.ma.MaskedArray(results[name], unknown)
    if "warp" in report:
        results["warp"] = np.array([report["warp"]["rows"], report["warp"]["columns"]])
    if "ramp" in report:
        results["ramp"] = np.array(report["ramp"])
    return Interferometry(**results, displacement_unit=report.get("displacement_unit"))
