"""Compares `pellicle unwrap --method realtime` with the default method and whirlwind.

PELLICLE names the command, and PELLICLE_INTERFEROGRAMS may name the folder of real data.
"""

import os
import sys
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
import real_scenes
import scenes
from tables import header, print_parts, row
from unwrappers import by_whirlwind, ours

# The method's constants were chosen on seeds below these.
SEEDS = range(1000, 1011)
KINDS = {
    **{f"`{kind}`": partial(scenes.make, kind, 512) for kind in scenes.SCENES[1:]},
    **{
        f"cells, rims of {rim} pi, noise of {sigma}": partial(
            scenes.cells, 512, rim=rim, sigma=sigma
        )
        for rim, sigma in [(1.6, 0.15), (1.6, 0.3), (1.6, 0.55), (2.0, 0.15)]
    },
}


def realtime(scene):
    return ours(scene, "--method", "realtime")


def wrong(scene, result, where):
    return 100 * scenes.wrong_share(result.phase, scenes.ideal(scene), where)


def accuracy():
    """Medians of the per cent on a wrong cycle."""
    header(
        "Scene", "`realtime`", "Without coherence", "In 8 bits", "`relax`", "whirlwind"
    )
    for name, make in KINDS.items():
        shares = []
        for scene in map(make, SEEDS):
            alone = scene._replace(coherence=None)
            step = scenes.TAU / 256
            coarse = alone._replace(wrapped=step * np.rint(scene.wrapped / step))
            results = [
                *map(realtime, [scene, alone, coarse]),
                ours(scene),
                by_whirlwind(scene),
            ]
            shares.append([wrong(scene, one, scene.mask) for one in results])
        row(name, *(f"{share:.3f}" for share in np.median(shares, axis=0)))


def doubt():
    """How often a frame is called doubtful. Rates of a few per cent need more seeds."""
    frames = []
    for make in KINDS.values():
        for scene in map(make, range(SEEDS[0], SEEDS[0] + 60)):
            result = realtime(scene)
            frames.append((wrong(scene, result, scene.mask), result.is_doubtful))
    share, is_doubtful = np.transpose(frames)
    header("Frames", "Count", "Doubtful")
    for name, chosen in [("over 5% wrong", share > 5), ("under 0.5%", share < 0.5)]:
        row(name, chosen.sum(), int(is_doubtful[chosen].sum()))


def real():
    folder = os.environ.get("PELLICLE_INTERFEROGRAMS")
    if not folder:
        return print("SKIPPED: PELLICLE_INTERFEROGRAMS is not set")
    header("Data", "`realtime`", "Doubtful")
    for name in [*real_scenes.LOOKS, "hl60"]:
        scene, scored, _ = real_scenes.load(folder, name)
        result = realtime(scene)
        row(name, f"{wrong(scene, result, scored):.3f}", result.is_doubtful)


def speed():
    """The time for one frame on one thread, as the best of 9 runs of each method in turn."""
    header("Scene", "Size", "Frames", "`realtime`", "`relax`", "Ratio")
    jobs = [
        (kind, 480, 640, frames)
        for frames in (30, 1)
        for kind in ("peaks", "terrain", "hard")
    ]
    for kind, rows, columns, frames in [*jobs, ("terrain", 1536, 2048, 1)]:
        wrapped = scenes.make(kind, columns, SEEDS[0]).wrapped[:rows]
        scene = scenes.Scene(None, np.stack([wrapped] * frames), None, None, 1)
        times = [[realtime(scene).seconds, ours(scene).seconds] for _ in range(9)]
        mine, relax = 1e3 * np.min(times, axis=0) / frames
        cells = f"{mine:.1f} ms", f"{relax:.1f} ms", f"{relax / mine:.1f}"
        row(f"`{kind}`", f"{columns} x {rows}", frames, *cells)


if __name__ == "__main__":
    print_parts(__doc__, accuracy, doubt, real, speed)
