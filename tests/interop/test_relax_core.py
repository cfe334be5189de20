"""The relaxation core and its fixed point, on cores and images too large for the quick tests."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import real_scenes
import scenes
from command import pellicle
from unwrappers import save

FOLDER = os.environ.get("PELLICLE_INTERFEROGRAMS")
needs_data = pytest.mark.skipif(
    not FOLDER, reason="no folder of real interferograms was given"
)


def unwrap(scene, *options):
    report = json.loads(pellicle(*save(scene, Path()), *options))
    return np.load("out.npy"), report


def real(name):
    if name == "hl60":
        wrapped = np.fromfile(Path(FOLDER) / "hl60.210x200.f32", "<f4")
        return scenes.Scene(None, wrapped.reshape(200, 210), None, None, 1)
    scene = real_scenes.load(FOLDER, name).scene
    crop = np.s_[360:872, 450:962] if name == "iceland" else np.s_[:, :]
    return scenes.Scene(*(image[crop] for image in scene[:4]), scene.looks)


@needs_data
@pytest.mark.parametrize("name", ["hl60", "mexico", "iceland"])
@pytest.mark.parametrize(
    "method", [["relax"], ["arm", "--levels", 2, "--sweeps", 20]], ids=str
)
def test_real_data_through_the_verilog(name, method):
    scene = real(name)
    model, _ = unwrap(scene, "--method", *method, "--arithmetic", "fixed")
    core, report = unwrap(scene, "--method", *method, "--backend", "rtl")
    assert report["simulator"] == "verilator" and report["pixel_updates"] > model.size
    assert core.tobytes() == model.tobytes() and report["saturated"] == 0


def per_cent_on_another_cycle(scene, where):
    fixed, report = unwrap(scene, "--arithmetic", "fixed")
    assert report["saturated"] == 0
    return 100 * scenes.wrong_share(fixed, unwrap(scene)[0], where)


@pytest.mark.parametrize("kind", scenes.SCENES)
@pytest.mark.parametrize("seed", range(2000, 2003))
def test_fixed_point_on_the_scenes(kind, seed):
    scene = scenes.make(kind, 512, seed)
    limit = 0.5 if kind == "hard" else 0.05
    assert per_cent_on_another_cycle(scene, scene.mask) <= limit


@needs_data
@pytest.mark.parametrize("name", real_scenes.LOOKS)
def test_fixed_point_on_real_data(name):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    assert per_cent_on_another_cycle(scene, scored) <= 0.05


@pytest.mark.parametrize(("stages", "lanes"), [(16, 1), (1, 16), (3, 5)])
def test_large_cores_agree_under_verilator(stages, lanes):
    options = ["--n", 150, "--stages", stages, "--lanes", lanes, "--json"]
    report = json.loads(pellicle("verify", "unwrap", *options))
    simulators = [check.get("simulator") for check in report["checks"]]
    assert report["agree"] and simulators.count("verilator") == 4


def test_four_stages_fit_an_ecp5_85():
    pellicle("hdl", "generate", "relax", "--stages", 4, "--max-width", 1024, "-o", ".")
    flow = ["--part", "ecp5-85", "--no-route", "--json"]
    assert json.loads(pellicle("hdl", "synth", ".", *flow))["fits"]
