"""Runs programs; PELLICLE names ours."""

import os
import subprocess
import tempfile


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pellicle(*arguments):
    return run(os.environ["PELLICLE"], *map(str, arguments))


def peak_bytes(*arguments):
    """With what it printed. By GNU time, since a child of this process would count this one's pages."""
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["time", "-f", "%M", "-o", peak.name, os.environ["PELLICLE"]]
        said = run(*command, *map(str, arguments))
        return 1024 * int(peak.read()), said


def dprt(*arguments):
    return pellicle("dprt", *arguments)
