"""Phase unwrapping, in two dimensions or in three."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, call, filled, gathered, masked_like, with_help
from ._options import UnwrapOptions


@with_help(UnwrapOptions)
def unwrap(
    phase: ArrayLike,
    coherence: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    *,
    estimate: ArrayLike | None = None,
    magnitude: ArrayLike | None = None,
    **options: Unpack[UnwrapOptions],
) -> Array:
    """Unwraps a phase or a complex interferogram, plane by plane, and returns radians.

    `coherence` lies between 0 and 1, and `looks` is the number of looks that it was estimated from.
    `mask` is true where a pixel is to be USED, as in SNAPHU. Other pixels, and those that are NaN
    or masked in `phase`, are NaN in the result. `period` is the size of one cycle in the input's
    units, such as 360. `estimate` is a coarse unwrapped phase in radians, to flatten the phase by.

    With `volume=True` or a `magnitude`, the last three axes are unwrapped together, and an axis
    before them holds echoes.
    """
    if "components" in options:
        raise ValueError("there is no option `components`: call unwrap_with_components")
    if "field_map" in options:
        raise ValueError("there is no option `field_map`: call unwrap_with_field_map")
    return _unwrap(phase, coherence, mask, estimate, options, magnitude)["phase"]


@with_help(UnwrapOptions)
def unwrap_with_field_map(
    phase: ArrayLike,
    magnitude: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    **options: Unpack[UnwrapOptions],
) -> tuple[Array, Array]:
    """Unwraps the echoes of a volume, and returns their radians and the field map in hertz.

    The axes are echo, z, y and x, and `echo_times` gives the times in milliseconds.
    """
    asked = {**options, "field_map": True}
    results = _unwrap(phase, None, mask, None, asked, magnitude)
    return results["phase"], results["field_map"]


@with_help(UnwrapOptions)
def unwrap_with_components(
    phase: ArrayLike,
    coherence: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    *,
    estimate: ArrayLike | None = None,
    **options: Unpack[UnwrapOptions],
) -> tuple[Array, Array]:
    """Like `unwrap`, but also returns the labels of the connected components.

    The phase is consistent within each component. The largest has the label 1, and 0 marks
    unreliable pixels.
    """
    results = _unwrap(phase, coherence, mask, estimate, {**options, "components": True})
    return results["phase"], results["components"]


def _unwrap(
    phase: ArrayLike,
    coherence: ArrayLike | None,
    mask: ArrayLike | None,
    estimate: ArrayLike | None,
    options: Mapping[str, Any],
    magnitude: ArrayLike | None = None,
) -> dict[str, Array]:
    used = None if mask is None else filled(mask, 0)
    phase = gathered(phase)
    weights = None if coherence is None else gathered(coherence)
    # The library refuses layers of other shapes, by their own names.
    layers = [layer for layer in (phase, weights, used) if layer is not None]
    if all(layer.shape[-2:] == phase.shape[-2:] for layer in layers):
        for layer in filter(np.ma.is_masked, layers):
            known = ~np.ma.getmaskarray(layer)
            used = known if used is None else np.where(known, used, 0)
    weights = None if weights is None else filled(weights, 0)
    arrays = [("phase", filled(phase, 0)), ("coherence", weights), ("mask", used)]
    arrays += [] if estimate is None else [("estimate", filled(estimate, np.nan))]
    arrays += [] if magnitude is None else [("magnitude", filled(magnitude, 0))]
    results, _ = call("unwrap", arrays, options)
    return results | {
        "phase": masked_like(results["phase"], phase, coherence, estimate)
    }
