"""Runs programs; PELLICLE names ours."""

import os
import subprocess


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pellicle(*arguments):
    return run(os.environ["PELLICLE"], *map(str, arguments))


def dprt(*arguments):
    return pellicle("dprt", *arguments)
