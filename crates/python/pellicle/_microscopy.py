"""Optical quadrature microscopy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, Path, call, filled, masked_like, with_help
from ._options import OqmOptions

Four = Sequence[ArrayLike] | Array


@dataclass(frozen=True)
class Cameras:
    """The images of a quadrature microscope.

    Each field holds four images, from cameras whose phases are a quarter turn apart. A stack is a
    time series.
    """

    mixed: Four
    signal: Four
    reference: Four
    dark: Four

    def _named(self, prefix: str) -> Iterator[tuple[str, ArrayLike]]:
        for kind, images in vars(self).items():
            yield from ((prefix + kind, image) for image in images)


@dataclass(frozen=True)
class Microscopy:
    """The results of `oqm`.

    `phase` and `wrapped` are in radians, and `amplitude` is that of the field. `path_difference` is
    None unless a wavelength was given.
    """

    phase: Array
    amplitude: Array
    wrapped: Array
    alignments: Array
    path_difference: Array | None = None


@with_help(OqmOptions)
def oqm(
    cameras: Cameras | Path,
    *,
    background: Cameras | None = None,
    alignments: ArrayLike | None = None,
    targets: Four | None = None,
    wavelength: float | None = None,
    **options: Unpack[OqmOptions],
) -> Microscopy:
    """Computes the field and its unwrapped phase, from arrays or an acquisition's TOML file.

    `alignments` has the shape 4 x 2 x 3. For each camera, it holds the matrix that maps the
    camera's (x, y, 1) to the common (x, y). Alternatively, the alignments are estimated from
    `targets`, which holds each camera's image of a calibration target.
    """
    images: list[tuple[str, ArrayLike]] = []
    images += [] if targets is None else [("target", target) for target in targets]
    images += background._named("background ") if background else []
    path = None
    if isinstance(cameras, Cameras):
        images += cameras._named("")
    else:
        path = os.fspath(cameras)
    arrays = [(name, filled(image, np.nan)) for name, image in images]
    given = {"path": path, "alignments": alignments, "wavelength": wavelength}
    results, report = call("oqm", arrays, {**given, **options})
    inputs = [image for _, image in images]
    results = {name: masked_like(one, *inputs) for name, one in results.items()}
    maps = [np.c_[one["matrix"], one["offset"]] for one in report["cameras"]]
    return Microscopy(**results, alignments=np.array(maps))
