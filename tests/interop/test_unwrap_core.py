"""The unwrapping core at a camera's size: on real holograms, routed, and in a LiteX SoC."""

import json
import os
import sys
from pathlib import Path

import pytest
import real_scenes
import scenes
from command import pellicle, run
from unwrappers import ours

FOLDER = os.environ.get("PELLICLE_INTERFEROGRAMS")
SOC = Path(__file__).resolve().parents[2] / "hdl/boards/litex/soc.py"
VGA = ["--width", 640, "--height", 480, "--video", "--frame-store", "axi"]


def through_the_verilog(scene):
    model = ours(scene, "--method", "realtime")
    core = ours(scene, "--method", "realtime", "--backend", "rtl")
    assert core.phase.tobytes() == model.phase.tobytes()
    assert core.is_doubtful == model.is_doubtful
    return core.phase


@pytest.mark.skipif(not FOLDER, reason="no folder of real interferograms was given")
@pytest.mark.parametrize("name", ["hl60", "lens"])
def test_real_holograms_agree_with_snaphu(name):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    phase = through_the_verilog(scene)
    assert scenes.wrong_share(phase, scenes.ideal(scene), scored) < 0.005


@pytest.mark.parametrize("kind", ["masked", "hard", "shear"])
def test_the_scenes_give_the_bits_of_the_cpu(kind):
    through_the_verilog(scenes.make(kind, 512, 2000))


def test_the_testbench_runs_under_verilator():
    files = json.loads(pellicle("hdl", "generate", "unwrap", *VGA, "-o", ".", "--json"))
    flags = "--binary -Wno-fatal -Wno-lint --top-module unwrap_tb tb/unwrap_tb.v"
    run("verilator", *flags.split(), *files["files"])
    assert run("obj_dir/Vunwrap_tb").startswith("PASS")


def test_vga_is_routed_at_100_mhz():
    pellicle("hdl", "generate", "unwrap", *VGA, "-o", ".")
    flow = ["--part", "ecp5-85", "--mhz", 110, "--json"]
    sheet = json.loads(pellicle("hdl", "synth", ".", *flow))
    assert sheet["fmax_mhz"] >= 100 and sheet["frames_per_second"] >= 220


def test_a_litex_soc_streams_frames_through_one_sdram():
    said = run(sys.executable, SOC, "sim", "out")
    assert said.count("is right") == 4 and "lost pixels: 0" in said and "PASS" in said


def test_that_soc_becomes_a_bitstream_for_the_ulx3s():
    run(sys.executable, SOC, "ulx3s", "out")
    assert b"LFE5U-85F" in Path("out/ulx3s.bit").read_bytes()[:100]
