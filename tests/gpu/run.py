#!/usr/bin/env python3
"""Checks, sanitizes and times the CUDA paths on a real GPU.

It takes a built command, and needs NumPy, CuPy and compute-sanitizer but no Rust. It exits with 1
if a check fails or a tool is missing.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from checks import check, sanitize
from runner import Failure, Runner
from timing import time_all

PARTS = {"check": check, "sanitize": sanitize, "time": time_all}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pellicle", type=Path, help="such as target/release/pellicle")
    parser.add_argument("--device", type=int, default=0, help="the GPU's number")
    parser.add_argument(
        "--only", choices=PARTS, action="append", help="may be repeated"
    )
    parser.add_argument(
        "--side", type=int, help="of the large images, in place of the usual ones"
    )
    options = parser.parse_args()

    failed = []
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options.pellicle.resolve(), options.device, Path(folder))
        for part in options.only or PARTS:
            print(f"\n== {part}", flush=True)
            try:
                PARTS[part](runner, options.side)
            except Failure as failure:
                print(f"FAILED: {failure}", flush=True)
                failed.append(part)
    print(f"\nFAILED: {', '.join(failed)}" if failed else "\npassed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
