"""Draws docs/deconvolve.png from deconwolf's DAPI stack: draw_deconvolution.py STACK PICTURE.

PELLICLE names the command.
"""

import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import matplotlib.pyplot as plt
import numpy as np
import tifffile
from command import pellicle

OPTICS = ["--na", 1.45, "--wavelength", 461, "--index", 1.512, "--voxel", "300x130x130"]


def main(source, picture):
    with tempfile.TemporaryDirectory() as folder:
        sharp = Path(folder) / "sharp.tif"
        pellicle("deconvolve", source, *OPTICS, "--accelerate", "-o", sharp)
        stacks = {"Before": tifffile.imread(source), "After": tifffile.imread(sharp)}
    plane = stacks["After"].std((1, 2)).argmax()
    column = stacks["After"][plane].sum(0).argmax()
    heights = [101 * 0.13, 40 * 0.3]
    figure, axes = plt.subplots(
        2, 2, figsize=(9, 4.7), height_ratios=heights, layout="constrained"
    )
    for (title, stack), (above, below) in zip(stacks.items(), axes.T, strict=True):
        shown = {"cmap": "gray", "vmin": 0, "vmax": np.percentile(stack, 99.95)}
        above.imshow(stack[plane].T, **shown)
        above.set_title(title)
        below.imshow(stack[:, :, column], aspect=0.3 / 0.13, **shown)
        for one, label in ((above, "x"), (below, "z")):
            one.set(xticks=[], yticks=[], ylabel=label)
        below.set_xlabel("y")
    figure.savefig(picture, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
