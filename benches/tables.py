"""Prints Markdown tables of measurements."""

import argparse
import contextlib
import os
import tempfile
import time


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|", flush=True)


def seconds(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def print_parts(description, *functions):
    """Runs those that the command line names, or all, each in an empty folder."""
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=" ".join(parts))
    os.environ["PELLICLE"] = os.path.abspath(os.environ["PELLICLE"])
    for part in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            parts[part]()
