"""Compares `pellicle unwrap` with SNAPHU and whirlwind, and prints the manual's tables.

PELLICLE names the command. All parts together take about an hour.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
import real_scenes
import scenes
from tables import header, row
from unwrappers import by_snaphu, by_whirlwind, ours

KINDS = scenes.SCENES[1:]
# The method's constants were chosen on seeds below this.
FIRST_SEED = 1000
REPEATS = 7


def wrong(scene, result, where=None):
    where = scene.mask if where is None else where
    return 100 * scenes.wrong_share(result.phase, scenes.ideal(scene), where)


def accuracy(size, seeds, snaphu_seeds):
    """Medians of the per cent on a wrong cycle. SNAPHU is slow, so it gets the first seeds only."""
    snaphu_columns = (
        [f"Pellicle, {snaphu_seeds} seeds", "SNAPHU"] if snaphu_seeds else []
    )
    header(
        size, f"Pellicle, {seeds} seeds", "whirlwind", "Worst excess", *snaphu_columns
    )
    for kind in KINDS:
        mine, whirlwind, snaphu = [], [], []
        for seed in range(seeds):
            scene = scenes.make(kind, size, FIRST_SEED + seed)
            mine.append(wrong(scene, ours(scene)))
            whirlwind.append(wrong(scene, by_whirlwind(scene)))
            if seed < snaphu_seeds:
                snaphu.append(wrong(scene, by_snaphu(scene)))
        figures = [
            np.median(mine),
            np.median(whirlwind),
            np.subtract(mine, whirlwind).max(),
        ]
        figures += [np.median(mine[:snaphu_seeds]), np.median(snaphu)] if snaphu else []
        row(kind, *(f"{figure:.3f}" for figure in figures))


def real(folder):
    """Per cent wrong; where there is no truth, of the coherent pixels against SNAPHU's answer."""
    header("Data", "Pellicle", "With the mask alone", "whirlwind", "SNAPHU")
    for name in real_scenes.LOOKS:
        scene, scored, _ = real_scenes.load(folder, name)
        results = [
            ours(scene),
            ours(scene._replace(coherence=None)),
            by_whirlwind(scene),
        ]
        has_truth = name in ("mexico", "longs", "isola")
        snaphu = f"{wrong(scene, by_snaphu(scene)):.3f}" if has_truth else ""
        row(
            name, *(f"{wrong(scene, result, scored):.3f}" for result in results), snaphu
        )


def components(seeds):
    header(
        "`hard`, 512",
        "Pellicle: labelled",
        "errors inside",
        "SNAPHU: labelled",
        "errors inside",
    )
    totals = np.zeros((2, 2), int)
    for seed in range(seeds):
        scene = scenes.make("hard", 512, FIRST_SEED + seed)
        results = ours(scene, labelled=True), by_snaphu(scene)
        for total, (phase, labels, *_) in zip(totals, results):
            total += (
                (labels > 0).sum(),
                scenes.errors_inside_labels(phase, scenes.ideal(scene), labels),
            )
    row(f"{seeds} seeds", *totals.ravel())


def speed(folder):
    """Pellicle's best of several runs, which lie before and after the single runs of SNAPHU and whirlwind."""
    cases = {
        f"{kind}, 1024": scenes.make(kind, 1024, FIRST_SEED)
        for kind in ("terrain", "hard")
    }
    if folder:
        cases["iceland"] = real_scenes.load(folder, "iceland").scene
    header(
        "Scene",
        "Pellicle",
        "With labels",
        "whirlwind",
        "SNAPHU",
        "Labelled",
    )
    for name, scene in cases.items():
        settings = [{}, {"labelled": True}]
        times, baselines = [], []
        for baseline in (by_whirlwind, by_snaphu, None):
            times += [
                [ours(scene, **one).seconds for one in settings] for _ in range(REPEATS)
            ]
            baselines += [baseline(scene)] if baseline else []
        one, labelled = np.min(times, axis=0)
        share = (ours(scene, labelled=True).labels > 0).sum() / (
            baselines[1].labels > 0
        ).sum()
        row(
            name,
            f"{1e3 * one:.0f} ms",
            f"{1e3 * labelled:.0f} ms",
            *(
                f"{baseline.seconds:.1f} s, {baseline.seconds / labelled:.0f}x"
                for baseline in baselines
            ),
            f"{100 * share:.0f}% of SNAPHU's",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--real", metavar="FOLDER", help="real data, as the manual lists it"
    )
    parser.add_argument("parts", nargs="*", help="512 1024 2048 real components speed")
    arguments = parser.parse_args()
    parts = {
        "512": lambda: accuracy(512, seeds=40, snaphu_seeds=5),
        "1024": lambda: accuracy(1024, seeds=3, snaphu_seeds=3),
        "2048": lambda: accuracy(2048, seeds=3, snaphu_seeds=0),
        "real": lambda: (
            real(arguments.real) if arguments.real else print("SKIPPED: no --real")
        ),
        "components": lambda: components(seeds=5),
        "speed": lambda: speed(arguments.real),
    }
    for part in arguments.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
