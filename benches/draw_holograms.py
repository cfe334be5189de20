"""Draws the manual's picture of real holograms, as the core's Verilog unwraps them.

PELLICLE names the command.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import matplotlib.pyplot as plt
import real_scenes
from unwrappers import ours

HOLOGRAMS = {"hl60": "HL60 cell", "lens": "Fresnel lens"}


def draw(folder: str, path: str) -> None:
    figure, panels = plt.subplots(1, 4, figsize=(12, 2.9), layout="constrained")
    for (before, after), (name, title) in zip(panels.reshape(2, 2), HOLOGRAMS.items()):
        scene = real_scenes.load(folder, name).scene._replace(coherence=None)
        result = ours(scene, "--method", "realtime", "--backend", "rtl")
        before.imshow(scene.wrapped, cmap="twilight")
        before.set(title=f"{title}, wrapped", xticks=[], yticks=[])
        figure.colorbar(after.imshow(result.phase), label="radians", shrink=0.85)
        after.set(title="Unwrapped by the Verilog", xticks=[], yticks=[])
    figure.savefig(path, dpi=85)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the real data that docs/performance.md lists")
    parser.add_argument("picture", help="the PNG to write")
    arguments = parser.parse_args()
    draw(arguments.folder, arguments.picture)
