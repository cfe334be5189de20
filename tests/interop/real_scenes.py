"""Real interferograms and holograms, from a folder that has SNAPHU's answer beside each.

docs/performance.md lists the files and their sources.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile
from scenes import TAU, Scene, wrap

LOOKS = {"mexico": 8, "longs": 1, "isola": 1, "iceland": 5, "sivrice": 5, "lens": 1}
COHERENT = 0.6


class Real(NamedTuple):
    scene: Scene  # where the truth is unknown, SNAPHU's answer stands for it
    scored: np.ndarray  # the pixels at which that means something
    snaphu_labels: np.ndarray


def load(folder, name):
    reference = np.load(Path(folder) / f"{name}.ref.npz")
    mask, coherence = reference["mask"] > 0, (reference["coherence"] / 255).astype("f4")
    if name == "mexico":
        truth = tifffile.imread(Path(folder) / "mexico.unw.tif").astype(float)
        wrapped, scored = wrap(truth), mask
    else:
        (path,) = Path(folder).glob(f"{name}.*x*.*")
        dtype = {".surf": ">f4", ".i8": "i1", ".f32": "<f4"}[path.suffix]
        values = np.fromfile(path, dtype).reshape(mask.shape).astype(float)
        if path.suffix == ".surf":
            truth, wrapped, scored = values, wrap(values), mask
        else:
            wrapped = values * TAU / 256 if path.suffix == ".i8" else values
            truth, scored = (
                wrapped + TAU * reference["cycles"],
                mask & (coherence >= COHERENT),
            )
    scene = Scene(truth, wrapped.astype("f4"), coherence, mask, LOOKS.get(name, 1))
    return Real(scene, scored, reference["conncomp"])
