"""That every kernel gives the right result, and that compute-sanitizer finds no fault in it."""

import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
from cases import Case, cases
from runner import Failure, Runner

Job = TypeVar("Job")

PTX = Path(__file__).resolve().parents[2] / "kernels/ptx"
# The smallest size that gives the kernels of unwrapping several blocks and levels.
SMALL = 83
# Races need more blocks than the GPU runs at once. From here a row of bytes takes two.
LARGE = 1543
SANITIZERS = ["memcheck --padding 64", "racecheck", "initcheck", "synccheck"]


def each(jobs: Sequence[Job], attempt: Callable[[int, Job], str]) -> None:
    """Tries all, a few at a time, since most of a run goes into starting the driver."""

    def outcome(number: int, job: Job) -> str:
        try:
            return f"ok      {attempt(number, job)}"
        except Failure as failure:
            return f"FAILED  {failure}"

    failures = 0
    with ThreadPoolExecutor(8) as pool:
        for line in pool.map(outcome, range(len(jobs)), jobs):
            print(line, flush=True)
            failures += line.startswith("FAILED")
    if failures:
        raise Failure(f"{failures} of {len(jobs)}")


def check(runner: Runner, side: int | None) -> None:
    launched: set[str] = set()

    def compare(number: int, case: Case) -> str:
        found, expected = (runner.folder / f"{name}{number}.npy" for name in "fe")
        report = runner.report(*case.arguments, *runner.on_gpu, "-o", found)
        runner.run(*case.arguments, "--backend", case.oracle, "-o", expected)
        launched.update(report["launches"])
        job = f"{' '.join(case.arguments)} on {report['device']}"
        ours, theirs = np.load(found), np.load(expected)
        if case.tolerance:
            tolerance = case.tolerance * np.nanmax(abs(theirs))
            close = np.isclose(ours, theirs, rtol=0, atol=tolerance, equal_nan=True)
            agrees = 1 - close.mean() <= case.outliers
        else:
            agrees = found.read_bytes() == expected.read_bytes()
        if not agrees:
            raise Failure(f"{job} differs from {case.oracle}")
        return job

    each([*cases(runner, SMALL), *cases(runner, side or LARGE)], compare)
    ptx = "".join(module.read_text() for module in PTX.glob("*.ptx"))
    kernels = set(re.findall(r"\.entry (\w+)", ptx))
    if not kernels:
        raise Failure(f"there is no PTX in {PTX}: run this from a whole checkout")
    if kernels - launched:
        raise Failure(f"no case launches {', '.join(sorted(kernels - launched))}")
    print(f"ok      all {len(kernels)} kernels were launched")
    print(runner.run("verify", "unwrap", "--n", SMALL, "--device", runner.device))


def sanitize(runner: Runner, _: int | None) -> None:
    program = shutil.which("compute-sanitizer")
    if program is None:
        raise Failure("no compute-sanitizer on the PATH; it comes with CUDA's toolkit")

    def watch(number: int, job: tuple[str, Case]) -> str:
        tool, case = job
        under = [program, "--error-exitcode", "1", "--tool", *tool.split()]
        said = runner.run(
            *case.arguments, *runner.on_gpu, "-o", f"{number}.npy", under=under
        )
        name = f"{tool}: {' '.join(case.arguments)}"
        # A hazard may be only a warning.
        if not re.search("SUMMARY: 0 (errors|hazards)", said):
            raise Failure(f"{name}\n{said}")
        return name

    small = cases(runner, SMALL)
    each([(tool, case) for tool in SANITIZERS for case in small], watch)
