"""Prints the manual's tables of word widths against agreement with floating point.

WIDTHS names a release build of the example `widths`. It takes about a quarter of an hour.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
import real_scenes
import scenes
from tables import header, row

KINDS = scenes.SCENES[1:]
FIRST_SEED = 1000
# Phase, weight, index of the table, and carry: the core's, and then one changed at a time.
CORE = "14,16,8,8"
WIDTHS = [CORE, "8,16,8,8", "10,16,8,8", "12,16,8,8", "16,16,8,8"]
WIDTHS += ["14,10,8,8", "14,12,8,8", "14,16,2,8", "14,16,4,8"]
# Levels, sweeps, lambda and mu.
PUBLISHED_ARM = f"5,2000,0.1,{np.pi / 10}"
# With these `arm` gets most of `peaks`, `shear` and `terrain` right, at 256 x 256.
GENTLE_ARM = "2,2000,0,100"


def unwrap(scene, arithmetic, method, nudge=0.0):
    """The result in radians, and how many pixels saturated."""
    turns = np.where(scene.mask, scene.wrapped / scenes.TAU + nudge, np.nan)
    numbers = [str(turns.shape[1]), str(scene.looks)]
    done = subprocess.run(
        [os.environ["WIDTHS"], *numbers, arithmetic, method],
        input=turns.astype("f4").tobytes() + scene.coherence.tobytes(),
        capture_output=True,
        check=True,
    )
    cycles = np.frombuffer(done.stdout, "i4").reshape(turns.shape)
    return scene.wrapped + scenes.TAU * cycles, int(done.stderr)


def table(method, groups, widths):
    """`groups` gives each column its scenes, and their pixels that count. A cell is the worst."""
    header(method, *groups, "Saturated")
    floats = {
        name: [(*pair, unwrap(pair[0], "float", method)[0]) for pair in group]
        for name, group in groups.items()
    }

    def line(title, run):
        cells, saturated = [], 0
        for group in floats.values():
            shares = []
            for scene, where, expected in group:
                result, count = run(scene)
                shares.append(100 * scenes.wrong_share(result, expected, where))
                saturated += count
            cells.append(f"{max(shares):.2g}")
        row(title, *cells, saturated)

    for arithmetic in widths:
        line(arithmetic, lambda scene, it=arithmetic: unwrap(scene, it, method))

    def nudged(scene):
        nudge = np.random.default_rng(0).uniform(-1, 1, scene.mask.shape) * 2.0**-15
        return unwrap(scene, "float", method, nudge)

    line("float, its input moved by up to 2^-15 turns", nudged)
    line("the truth", lambda scene: (scenes.ideal(scene), 0))


def generated(side, seeds):
    def drawn(kind):
        made = (scenes.make(kind, side, FIRST_SEED + seed) for seed in range(seeds))
        return [(scene, scene.mask) for scene in made]

    return {kind: drawn(kind) for kind in KINDS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", metavar="FOLDER", help="as the manual lists it")
    folder = parser.parse_args().real
    real = {}
    if folder:
        loaded = (real_scenes.load(folder, name) for name in real_scenes.LOOKS)
        real["real data"] = [(one.scene, one.scored) for one in loaded]
    else:
        print("SKIPPED: no --real")
    table("relax", generated(512, seeds=10) | real, WIDTHS)
    table(GENTLE_ARM, generated(256, seeds=1), [CORE, "14,16,8,0"])
    table(PUBLISHED_ARM, generated(512, seeds=1), [CORE, "14,16,8,0"])


if __name__ == "__main__":
    main()
