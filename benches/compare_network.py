"""Compares `pellicle network` with spurt, and volumes with scikit-image, and prints the manual's tables.

PELLICLE names the command.
"""

import logging
import shutil
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import networks
import numpy as np
import volumes
from command import peak_bytes
from skimage.restoration import unwrap_phase
from tables import header, print_parts, row, seconds

# The methods' constants were chosen on seeds below this.
SEED = 1000
PAIRS = Path("pairs")


def write(*scene):
    shutil.rmtree(PAIRS, ignore_errors=True)
    stack = networks.make(*scene)
    networks.write(stack, PAIRS)
    return stack


def percent(share):
    return f"{100 * share:.2g}"


def scores_of(*scene):
    """The shares that are wrong alone, jointly and within a label, and those of the series that are withheld and wrong."""
    stack = write(*scene)
    networks.unwrap(stack, PAIRS)
    results = (networks.unwrap_alone(stack, PAIRS), networks.read(stack, PAIRS / "out"))
    wrong = [networks.score(stack, result)["wrong_good"] for result in results]
    within = networks.wrong_within_labels(stack, PAIRS / "out")
    series = networks.score_series(stack, PAIRS / "out")
    return [*wrong, within, series["withheld"], series["wrong"]]


def accuracy():
    header(
        "Scene",
        "Alone",
        "Network",
        "Seeds on which it is worse",
        "Wrong within a label, at most",
        "Series withheld",
        "Series wrong",
    )
    for name in networks.SCENES:
        scores = [scores_of(name, 192, seed) for seed in range(SEED, SEED + 20)]
        alone, joint, within, withheld, wrong = np.transpose(scores)
        row(
            f"`{name}`",
            percent(alone.mean()),
            percent(joint.mean()),
            np.sum(joint > np.maximum(alone, 1e-3)),
            percent(within.max()),
            percent(withheld.mean()),
            percent(wrong.mean()),
        )


def large():
    header("Dates", "Alone", "Network", "Series withheld", "Series wrong")
    for dates in (7, 11):
        scores = [scores_of("winter", 1024, seed, dates) for seed in (SEED, SEED + 1)]
        columns = np.transpose(scores)[[0, 1, 3, 4]]
        row(dates, *(" and ".join(map(percent, column)) for column in columns))


def by_spurt(stack):
    import spurt

    logging.disable(logging.INFO)
    points, times = np.argwhere(stack.mask), spurt.graph.Hop3Graph(len(stack.dates))
    order = [stack.pairs.index(tuple(link)) for link in times.links]
    solvers = (
        spurt.mcf.ORMCFSolver(graph)
        for graph in (spurt.graph.DelaunayGraph(points), times)
    )
    settings = spurt.workflows.emcf.SolverSettings(t_worker_count=1, s_worker_count=1)
    phase = spurt.io.Irreg3DInput(stack.wrapped[order][:, stack.mask], points)
    result = np.full(stack.wrapped.shape, np.nan)
    for k, values in zip(
        order,
        spurt.workflows.emcf.Solver(*solvers, settings).unwrap_cube(phase),
        strict=True,
    ):
        result[k][stack.mask] = values
    return result


def spurt():
    """One thread. Pellicle's time is that of the whole command."""
    header("Scene", "Pellicle", "spurt", "Wrong in Pellicle", "Wrong in spurt")
    for name in networks.SCENES[:4]:
        stack = write(name, 192, SEED)
        ours = min(
            seconds(networks.unwrap, stack, PAIRS, "--threads", 1) for _ in range(3)
        )
        started = time.perf_counter()
        result = by_spurt(stack)
        theirs = time.perf_counter() - started
        wrong = (
            networks.score(stack, one)["wrong_good"]
            for one in (networks.read(stack, PAIRS / "out"), result)
        )
        row(
            f"`{name}`",
            f"{ours:.2f} s",
            f"{theirs:.0f} s ({theirs / ours:.0f}x)",
            *map(percent, wrong),
        )


def scaling():
    """`winter` on one thread, from files to files."""
    header("Side", "Pairs", "Time", "Microseconds per pixel and pair", "Peak memory")
    for side, dates in ((256, 19), (256, 169), (1024, 19)):
        stack = write("winter", side, SEED, dates)
        command = [
            "network",
            *PAIRS.glob("*.int.tif"),
            "--coherence",
            "{dir}/{pair}.cor.tif",
            "--looks",
            8,
            "--threads",
            1,
            "-o",
            PAIRS / "out",
        ]
        best = min(seconds(peak_bytes, *command) for _ in range(3))
        row(
            side,
            len(stack.pairs),
            f"{best:.1f} s",
            f"{1e6 * best / stack.wrapped.size:.2f}",
            f"{peak_bytes(*command)[0] >> 20} MiB",
        )


def volume():
    """One thread, at 96 a side. Both get the same mask or none, and only Pellicle takes the magnitude."""
    header(
        "Scene",
        "Mask",
        "Wrong in Pellicle",
        "Without the magnitude",
        "Wrong in scikit-image",
        "Pellicle",
        "scikit-image",
    )
    for name in (*volumes.SCENES, "echoes"):
        seeds = range(SEED, SEED + 5)
        scenes = [
            volumes.echoes("7T", 96, seed)[0]
            if name == "echoes"
            else [volumes.make(name, 96, seed)]
            for seed in seeds
        ]
        for has_mask in (True, False):
            figures = []
            for echoes in scenes:
                phase, magnitude = (
                    np.squeeze([getattr(echo, part) for echo in echoes])
                    for part in ("wrapped", "magnitude")
                )
                mask = echoes[0].mask if has_mask else None
                runs = [
                    volumes.unwrap(phase, one, mask, "--threads", 1)
                    for one in (magnitude, None)
                ]
                started = time.perf_counter()
                theirs = [
                    unwrap_phase(
                        np.ma.array(echo.wrapped, mask=~mask)
                        if has_mask
                        else echo.wrapped
                    )
                    for echo in echoes
                ]
                taken = time.perf_counter() - started
                results = [result.reshape(-1, 96, 96, 96)[-1] for result, _ in runs] + [
                    np.asarray(theirs[-1])
                ]
                figures.append(
                    [
                        *(volumes.score(echoes[-1], one)["wrong"] for one in results),
                        runs[0][1]["compute_seconds"],
                        taken,
                    ]
                )
            *wrong, ours, theirs = np.median(figures, 0)
            row(
                f"`{name}`",
                "yes" if has_mask else "no",
                *map(percent, wrong),
                f"{1e3 * ours:.0f} ms",
                f"{1e3 * theirs:.0f} ms ({theirs / ours:.1f}x)",
            )


if __name__ == "__main__":
    print_parts(__doc__, accuracy, large, spurt, scaling, volume)
