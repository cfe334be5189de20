"""Too little memory in Python, and the installed command under nohup."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

# Raises the limit from what the process holds until the job succeeds, in a new child each time.
SWEEP = """
import os, re, resource, sys, numpy as np, pellicle
random = np.random.default_rng(1)
phase = np.angle(np.exp(1j * (np.arange(800) * 0.3 + random.standard_normal((800, 800)))))
counts = random.integers(1, 999, (2, 1000, 1000), dtype="u2")
speckle = random.standard_normal((800, 1600), "f4").view("c8")
mixed = [2 + 2 * np.cos(phase + k * np.pi / 2) for k in range(4)]
ones, zeros = [np.ones_like(phase)] * 4, [np.zeros_like(phase)] * 4
job, limit, field = sys.argv[1:]
refusals = 0
for mebibytes in range(2, 1000, 7):
    if not (child := os.fork()):
        held = re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())
        cap = (int(held[1]) << 10) + (mebibytes << 20)
        resource.setrlimit(getattr(resource, limit), (cap, cap))
        try:
            eval(job)
        except MemoryError:
            os._exit(3)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status != 3:
        break
    refusals += 1
assert status == 0 and refusals > 0, (status, mebibytes)
"""


@pytest.mark.parametrize("limit", [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
@pytest.mark.parametrize(
    "job",
    [
        "pellicle.unwrap_with_components(phase)",
        "pellicle.unwrap(phase, method='arm', sweeps=1, threads=4)",
        "pellicle.idprt(pellicle.dprt(counts))",
        "pellicle.convolve(counts, counts[0, :9, :9])",
        "pellicle.insar(speckle, speckle, looks=(1, 1))",
        "pellicle.oqm(pellicle.Cameras(mixed, ones, ones, zeros))",
        "pellicle.deconvolve(counts[0], np.ones((3, 3)), 1, psf_as_is=True)",
        "pellicle.index(counts, band_names=['red', 'nir'])",
    ],
)
def test_too_little_memory_is_an_exception_at_any_limit(job, limit):
    subprocess.run([sys.executable, "-c", SWEEP, job, *limit], check=True, timeout=300)


def test_nohup_and_closed_streams_do_not_harm_the_installed_command():
    np.save("in.npy", np.random.default_rng(1).poisson(50, (500, 500)))
    np.save("psf.npy", np.outer([1, 2, 1], [1, 2, 1]))
    line = f'exec "{sys.executable}" -m pellicle deconvolve in.npy --psf psf.npy --iterations 300'
    with subprocess.Popen(
        ["sh", "-c", f"trap '' HUP INT; {line} -o a.npy"], stderr=subprocess.PIPE
    ) as job:
        job.stderr.readline()
        job.send_signal(signal.SIGHUP)
        job.send_signal(signal.SIGINT)
    assert job.returncode == 0
    subprocess.run(["sh", "-c", f"{line} -o b.npy <&- >&- 2>&-"], check=True)
    assert Path("a.npy").read_bytes() == Path("b.npy").read_bytes()
