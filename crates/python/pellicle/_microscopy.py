"""Optical quadrature microscopy."""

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
    """Each is the images of four cameras, a quarter turn apart. A stack is a time series."""

    mixed: Four
    signal: Four
    reference: Four
    dark: Four

    def _named(self, prefix: str) -> Iterator[tuple[str, ArrayLike]]:
        for kind, images in vars(self).items():
            yield from ((prefix + kind, image) for image in images)


@dataclass(frozen=True)
class Microscopy:
    """Radians, the field's amplitude, and the path difference if a wavelength was given."""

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
    """The field and its unwrapped phase, from arrays or from an acquisition's TOML file.

    `alignments` is 4 x 2 x 3: for each camera, the common (x, y) from its own (x, y, 1). Or they
    are estimated from each camera's image of a target.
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
