"""Draws the manual's picture of the errors of Pellicle, SNAPHU and whirlwind. PELLICLE names the command."""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import matplotlib.pyplot as plt
import numpy as np
import scenes
from compare_unwrap import FIRST_SEED, wrong
from unwrappers import by_snaphu, by_whirlwind, ours

UNWRAPPERS = {"Pellicle": ours, "SNAPHU": by_snaphu, "whirlwind": by_whirlwind}


def draw(path: str) -> None:
    scene = scenes.make("hard", 512, FIRST_SEED)
    figure, panels = plt.subplots(1, 4, figsize=(12, 3.3), layout="constrained")
    panels[0].imshow(scene.wrapped, cmap="twilight", interpolation="nearest")
    panels[0].set_title("Input")
    for panel, (name, unwrap) in zip(panels[1:], UNWRAPPERS.items()):
        result = unwrap(scene)
        error = result.phase - scenes.ideal(scene)
        slipped = abs(error - np.median(error)) > np.pi
        panel.imshow(slipped, cmap="binary", interpolation="nearest")
        panel.set_title(f"{name}: {wrong(scene, result):.1f}% wrong")
    for panel in panels:
        panel.set(xticks=[], yticks=[])
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the PNG to write")
    draw(parser.parse_args().picture)
