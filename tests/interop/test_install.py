"""The command as Cargo installs it, far from the checkout. `tests/bindings` has the wheel."""

import os
import tarfile
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from command import pellicle, run
from satellite import viewer

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
# What is tested is which files travel, so the quickest build will do.
QUICK = [
    "--debug",
    "--config",
    "profile.dev.opt-level=0",
    "--config",
    "profile.dev.debug=false",
]


def from_git():
    return ["--locked", "--git", ROOT.as_uri(), "pellicle-cli"]


def from_packages():
    workspace = ["--manifest-path", ROOT / "Cargo.toml", "--workspace", "--allow-dirty"]
    run("cargo", "package", *workspace, "--no-verify", "--target-dir", Path.cwd())
    patches = []
    for path in Path("package").glob("*.crate"):
        with tarfile.open(path) as package:
            package.extractall("crates", filter="data")
        name, folder = path.stem.rsplit("-", 1)[0], Path("crates", path.stem).resolve()
        patches += ["--config", f"patch.crates-io.{name}.path='{folder}'"]
    return [*patches, "--path", next(Path("crates").glob("pellicle-cli-*"))]


@pytest.mark.parametrize("source", [from_git, from_packages])
def test_it_runs_a_core_a_kernel_and_the_viewer(source, monkeypatch):
    places = ["--root", Path.cwd(), "--target-dir", TARGET / "install"]
    run("cargo", "install", *QUICK, *places, *source())
    run(ROOT / "tests/cuda-emulator/build", "emulator")
    run("rm", "-rf", "crates", "package")
    for name, path in [
        ("PELLICLE", "bin/pellicle"),
        ("PELLICLE_CACHE", "cache"),
        ("LD_LIBRARY_PATH", "emulator"),
    ]:
        monkeypatch.setenv(name, str(Path(path).resolve()))
    np.save("image.npy", np.arange(49, dtype=np.uint8).reshape(7, 7))
    for backend in ["reference", "rtl", "cuda"]:
        pellicle(
            "dprt", "forward", "image.npy", "--backend", backend, "-o", f"{backend}.npy"
        )
        assert np.array_equal(np.load(f"{backend}.npy"), np.load("reference.npy"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with viewer("image.npy") as address:
        assert b"class Viewport" in opener.open(address + "viewport.js").read()
