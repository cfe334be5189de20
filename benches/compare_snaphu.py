"""Times `pellicle snaphu` and SNAPHU from file to file, and prints the manual's tables.

PELLICLE names the command, and PELLICLE_INTERFEROGRAMS the folder of real data.
"""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import real_scenes
import scenes
import snaphu_calls as calls
from snaphu_calls import REAL, ours, result, total_cost
from tables import header, print_parts, row, seconds

REPEATS = 5


def timed(program, call):
    def once():
        done = calls.start(program, call, "--nproc", "1")
        assert done.returncode == 0, done.stderr

    return seconds(once)


def compare(call, measure):
    """Both times, and what `measure` gives after each program. Ours runs before and after SNAPHU."""
    mine = [timed(ours(), call) for _ in range(REPEATS)]
    theirs, their_figure = timed(REAL, call), measure()
    mine = min(mine + [timed(ours(), call) for _ in range(REPEATS)])
    times = [f"{mine:.2f} s", f"{theirs:.1f} s ({theirs / mine:.0f}x)"]
    return times, measure(), their_figure


def compare_phase(name, scene):
    call = calls.snaphu_py(scene, scene.mask.shape[1])
    times, mine, theirs = compare(call, lambda: result(call, scene.mask.shape)[0])
    coherent = scene.mask & (scene.coherence >= real_scenes.COHERENT)
    row(name, *times, f"{100 - 100 * scenes.wrong_share(mine, theirs, coherent):.2f}%")


def speed():
    header("Scene", "Pellicle", "SNAPHU", "Coherent pixels on the same cycle")
    if folder := os.environ.get("PELLICLE_INTERFEROGRAMS"):
        compare_phase("`iceland`", real_scenes.load(folder, "iceland").scene)
    else:
        print("SKIPPED: iceland, since PELLICLE_INTERFEROGRAMS is not set")
    compare_phase("`terrain`, 2048 x 2048", scenes.make("terrain", 2048, 1000))


def costs():
    header("Grid", "Unknown", "Pellicle", "SNAPHU", "Its total cost", "SNAPHU's")
    for side, share in [(300, 0), (300, 0.03), (1000, 0), (1000, 0.03)]:
        call = calls.stamps((side, side), 1000, share)
        times, *totals = compare(call, lambda call=call: total_cost(call))
        row(f"{side} x {side}", f"{share:.0%}", *times, *(f"{n:,.0f}" for n in totals))


if __name__ == "__main__":
    print_parts(__doc__, speed, costs)
