"""The `pellicle` command."""

import sys
from pathlib import Path

from . import _native


def main() -> int:
    name = "snaphu" if Path(sys.argv[0]).stem == "snaphu" else "pellicle"
    # -P keeps a client's working folder out of the search for modules.
    launcher = [sys.executable, "-P", "-m", "pellicle"]
    return _native.command([name, *sys.argv[1:]], launcher)


if __name__ == "__main__":
    sys.exit(main())
