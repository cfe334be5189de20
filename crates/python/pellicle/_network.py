"""Networks of interferograms."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, call, filled, with_help
from ._options import NetworkOptions

Date = str | datetime.date | np.datetime64


class TimeSeries(NamedTuple):
    """The results of `network`. Pairs and dates are in rising order."""

    pairs: list[str]
    dates: list[str]
    phase: Array
    components: Array
    displacement: Array
    velocity: Array
    temporal_coherence: Array
    open_triangles: Array
    reference_point: tuple[int, int]


def _name(dates: Date | Sequence[Date]) -> str:
    if isinstance(dates, list | tuple | np.ndarray):
        return "_".join(map(_name, dates))
    return dates.decode() if isinstance(dates, bytes) else str(dates)


@with_help(NetworkOptions)
def network(
    phase: ArrayLike,
    dates: Sequence[Date | Sequence[Date]],
    coherence: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    **options: Unpack[NetworkOptions],
) -> TimeSeries:
    """Unwraps a stack of interferograms jointly, and inverts them for a time series.

    `dates` has the two dates of each plane, as a tuple or as a text such as "20200101_20200113".
    With one date for each, the planes are phase-linked images. `mask` is true where a pixel is to
    be USED. With a `wavelength`, `displacement` is in metres and `velocity` in metres a year.
    """
    arrays = [
        ("phase", filled(phase, np.nan)),
        ("coherence", None if coherence is None else filled(coherence, 0)),
        ("mask", None if mask is None else filled(mask, 0)),
    ]
    names = [_name(one) for one in dates]
    results, report = call("network", arrays, {**options, "dates": names})
    row, column = report["reference_point"]
    pairs = [pair["name"] for pair in report["pairs"]]
    return TimeSeries(pairs, report["dates"], **results, reference_point=(row, column))
