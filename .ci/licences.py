"""Prints the licences of the crates that are linked into the packages named by the arguments, as `-p NAME`."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def main() -> None:
    tree = cargo("tree", *sys.argv[1:], "--edges=normal,no-proc-macro", "--prefix=none")
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    metadata = cargo("metadata", "--format-version=1", "--filter-platform=host-tuple")
    crates_by_text = defaultdict(list)
    print("Pellicle's binaries contain these crates, under these licences.\n")
    for crate in json.loads(metadata)["packages"]:
        if not crate["source"] or (crate["name"], crate["version"]) not in linked:
            continue
        name = f"{crate['name']} {crate['version']}"
        print(f"{name}: {crate['license'] or 'see below'}")
        folder = Path(crate["manifest_path"]).parent
        # A C library that the crate compiles has its own.
        nested = sorted(folder.glob("*/LICENSE")) or sorted(folder.glob("*/COPYING"))
        for path in [*sorted(folder.iterdir()), *nested]:
            if path.is_file() and LICENCE_FILE.match(path.name):
                crates_by_text[path.read_text(errors="replace").strip()].append(name)
    for text, names in crates_by_text.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
