"""SNAPHU's real clients, each with the recipe of docs/snaphu.md and without it.

PELLICLE_CLIENTS names the environment that `tests/interop/clients/install` makes.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import scenes
import snaphu
import snaphu_calls as calls
from command import pellicle, run
from real_scenes import COHERENT

HERE = Path(__file__).resolve().parent
PAGE = (HERE.parents[1] / "docs/snaphu.md").read_text()
SCENE = scenes.make("masked", 256, 3)
SCORED = SCENE.mask & (SCENE.coherence >= COHERENT)
pytestmark = pytest.mark.filterwarnings("ignore:Dataset has no geotransform")


def clients(*parts):
    return Path(os.environ["PELLICLE_CLIENTS"], *parts)


def recipe(heading):
    return re.search(rf"# {heading}\n.*?```\w+\n(.*?)```", PAGE, re.DOTALL)[1]


def by_client(name, before):
    script = f"{before}\nexec(open({str(HERE / 'clients' / name)!r}).read())"
    return run(clients("bin/python"), "-c", script)


def read(path):
    with rasterio.open(path) as file:
        return file.read()


def assert_agree(mine, theirs):
    """Each is a phase and then its labels."""
    assert scenes.wrong_share(mine[0], theirs[0], SCORED) < 0.005
    for labels, their_labels in zip(mine[1:], theirs[1:], strict=True):
        assert labels.dtype == their_labels.dtype
        assert np.mean((labels > 0)[SCORED] == (their_labels > 0)[SCORED]) > 0.9
        assert not labels[~SCENE.mask].any()


@pytest.fixture
def shell(monkeypatch):
    """Runs lines after the manual's installation, with the real SNAPHU on the PATH."""
    real = Path(calls.REAL[0]).parent
    folders = f"{Path(os.environ['PELLICLE']).parent}:{real}"
    monkeypatch.setenv("PATH", folders, prepend=":")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    return lambda lines: run("bash", "-ec", recipe("Installing it") + lines)


def suite_of_snaphu_py():
    """The tests that fail."""
    shutil.copytree(next(clients().glob("snaphu-*/test")), "test")
    command = [sys.executable, "-m", "pytest", "-q", "-rfE", "test"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert " passed" in said, said
    print(said)
    return re.findall(r"^(?:FAILED|ERROR) (\S+)", said, re.MULTILINE)


def test_snaphu_py_s_own_tests_pass_with_our_executable():
    shutil.copytree(Path(snaphu.__file__).parent, "snaphu")
    pellicle("snaphu", "--install", "snaphu", "--force")
    where = "import snaphu; print(snaphu.__file__)"
    assert run(sys.executable, "-c", where).startswith(os.getcwd())
    assert suite_of_snaphu_py() == []


def test_dolphin():
    results = []
    for before in ["", recipe("dolphin")]:
        os.mkdir(folder := f"run{len(results)}")
        with contextlib.chdir(folder):
            layers = {
                "pair.int": calls.interferogram(SCENE),
                "mask": SCENE.mask.astype("u1"),
            }
            for name, image in (layers | {"pair.cor": SCENE.coherence}).items():
                place = [32611, rasterio.Affine(30, 0, 5e5, 0, -30, 4e6), image.dtype]
                with rasterio.open(
                    f"{name}.tif", "w", "GTiff", 256, 256, 1, *place
                ) as file:
                    file.write(image, 1)
            assert ("pellicle" in by_client("by_dolphin.py", before)) == bool(before)
            names = ["pair.unw.tif", "first.tif", "pair.unw.conncomp.tif"]
            results.append([read(name)[0] for name in names])
    assert_agree(*reversed(results))


def test_the_recipe_for_isce2():
    """The setters that ISCE2's unwrapping step calls, beside SNAPHU with the same settings."""
    call = calls.miaplpy(SCENE, 256)
    assert calls.start(calls.REAL, call).returncode == 0
    theirs = [
        *calls.result(call, (256, 256)),
        np.fromfile(*call.labels).reshape(256, 256),
    ]
    (calls.interferogram(SCENE) * SCENE.mask).tofile("ifg")
    settings = {"InitOnly": False, "Input": "ifg", "Output": "filt.unw", "Width": 256}
    settings |= {"CostMode": "DEFO", "EarthRadius": 6.4e6, "Wavelength": 0.056}
    settings |= {
        "Altitude": 7e5,
        "Corrfile": "cor",
        "InitMethod": "MST",
        "CorrLooks": 5,
    }
    settings |= {"MaxComponents": 20, "DefoMaxCycles": 4.0, "RangeLooks": 1}
    settings |= {"AzimuthLooks": 1, "CorFileFormat": "FLOAT_DATA"}
    lines = [
        recipe("ISCE2"),
        "from contrib.Snaphu.Snaphu import Snaphu",
        "s = Snaphu()",
    ]
    lines += [f"s.set{name}({value!r})" for name, value in settings.items()]
    run(clients("bin/python"), "-c", "\n".join([*lines, "s.prepare()", "s.unwrap()"]))
    mine = [*read("filt.unw.vrt"), *read("filt.unw.conncomp.vrt")]
    np.testing.assert_allclose(mine[0], theirs[0], rtol=1e-6)
    assert_agree(mine[1:], theirs[1:])


def test_pygmtsar(shell):
    np.save(
        "inputs.npy", [np.where(SCENE.mask, SCENE.wrapped, np.nan), SCENE.coherence]
    )
    line = f"'{clients('bin/python')}' '{HERE}/clients/by_pygmtsar.py'"
    assert "Pellicle" not in run("sh", "-c", line)
    theirs = np.load("results.npy")
    assert "Pellicle" in shell(line)
    assert_agree(np.load("results.npy"), theirs)


def test_the_recipe_for_snap(shell):
    call = calls.snap(SCENE, 256)
    Path("snaphu.conf").write_text(call.config)
    assert "Pellicle" in shell(recipe("SNAP").replace("4096", "256"))
    phase = calls.result(call, (256, 256))[0]
    assert scenes.wrong_share(phase, scenes.ideal(SCENE), SCORED) < 0.005


@pytest.mark.parametrize(
    "heading, program, prepare",
    [
        ("GMTSAR", "snaphu.csh", lambda: calls.gmtsar(SCENE, 256)),
        ("StaMPS", "matlab", lambda: calls.stamps((40, 50), 1)),
    ],
)
def test_a_client_that_looks_on_the_path(shell, monkeypatch, heading, program, prepare):
    """A script that makes the client's call stands for the client."""
    call = prepare()
    Path("snaphu.conf").write_text(call.config)
    Path(program).write_text(f"#!/bin/sh\nsnaphu {call.arguments}")
    Path(program).chmod(0o755)
    monkeypatch.setenv("PATH", os.getcwd(), prepend=":")
    assert "Pellicle" in shell(recipe(heading)) and os.path.exists(call.phase)
