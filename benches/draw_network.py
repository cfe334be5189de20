"""Draws docs/network.png from PyRate's pairs of Mexico City: draw_network.py FOLDER PICTURE.

PELLICLE names the command.
"""

import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import matplotlib.pyplot as plt
import numpy as np
import rasterio
import tifffile
from command import pellicle


def solve(source, pairs):
    for path in source.glob("*_eqa_unw.tif"):
        pair, phase = re.search(r"\d{8}-\d{8}", path.name)[0], tifffile.imread(path)
        wrapped = np.where(phase == 0, np.nan, np.angle(np.exp(1j * phase)))
        tifffile.imwrite(pairs / f"{pair}.int.tif", wrapped.astype("f4"))
        (pairs / f"{pair}.cor.tif").symlink_to(
            str(path.resolve()).replace("eqa_unw", "flat_eqa_cc")
        )
    inputs = [*pairs.glob("*.int.tif"), "--coherence", "{dir}/{pair}.cor.tif"]
    pellicle(
        "network",
        *inputs,
        "--looks",
        8,
        "--wavelength",
        0.05547,
        "-o",
        pairs / "series",
    )


def draw(pairs, picture):
    velocity = 100 * tifffile.imread(pairs / "series/velocity.tif")
    row, column = np.unravel_index(np.nanargmin(velocity), velocity.shape)
    with rasterio.open(pairs / "series/displacement.tif") as file:
        dates, series = (
            np.array(file.descriptions, "M8"),
            100 * file.read()[:, row, column],
        )
    figure, (pair, speed, motion) = plt.subplots(
        1, 3, figsize=(12, 2.7), layout="constrained"
    )
    wrapped = tifffile.imread(pairs / "20180106-20180518.int.tif")
    figure.colorbar(pair.imshow(wrapped, cmap="twilight"), label="Radians")
    figure.colorbar(speed.imshow(velocity), label="Centimetres a year")
    speed.plot(column, row, "wo", fillstyle="none", markersize=9)
    pair.set(title="6 January to 18 May, wrapped", xticks=[], yticks=[])
    speed.set(title="Velocity", xticks=[], yticks=[])
    motion.plot(dates, series, "o-")
    motion.set(title="Displacement of the marked pixel", ylabel="Centimetres")
    motion.xaxis.set_major_formatter(plt.matplotlib.dates.DateFormatter("%b"))
    figure.savefig(picture, dpi=80)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        solve(Path(sys.argv[1]), Path(folder))
        draw(Path(folder), sys.argv[2])
