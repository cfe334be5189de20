"""The keys of every command's `--json` report, from runs on tiny inputs."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from command_line import commands, run

RTL = "--backend rtl --simulator native"
SCENE = "scene.npy --sensor sentinel2 --band-names B2,B3,B4,B8 --offset -1000"
TINY_CORE = "--n 3 --bits 2 --rows 1"
# The arguments of each command's runs. Some keys appear only with certain options.
RUNS = {
    "example": ["dprt -o example"],
    "dprt forward": [
        "image.npy -o radon.npy",
        f"image.npy -o radon.npy {RTL}",
        "image.npy -o radon.npy --backend cuda",
    ],
    "dprt inverse": ["radon.npy -o out.npy", f"radon.npy -o out.npy {RTL}"],
    "dprt convolve": [
        "image.npy kernel.npy -o out.npy",
        f"image.npy kernel.npy -o out.npy {RTL}",
    ],
    "unwrap": [
        "phase.npy -o out.npy --components labels.npy",
        "phase.npy -o out.npy --method lp",
        "phase.npy -o out.npy --method realtime",
        "phase.npy -o out.npy --backend cuda",
        f"image.npy --period 8 -o out.npy --method arm --levels 1 --sweeps 1 {RTL}",
        "phase.npy missing.npy -o batch/ --arithmetic fixed",
        "phase.npy -o out.npy --echo-times 3",
    ],
    "network": ["20200101.npy 20200113.npy -o series --wavelength 0.056"],
    # It prints no JSON.
    "snaphu": [],
    "oqm": ["scan.toml -o out.npy"],
    "insar": ["first.npy second.npy -o pair --estimate-ramp --wavelength 0.056"],
    "deconvolve": ["phase.npy --psf kernel.npy --psf-as-is --iterations 1 -o out.npy"],
    "psf": ["--na 1.4 --wavelength 520 --index 1.515 --voxel 100x100 -o out.npy"],
    "spectral reflectance": [f"{SCENE} -o out.npy"],
    "spectral composite": [f"{SCENE} -o out.png"],
    "spectral index": [f"{SCENE} -o out.npy"],
    "spectral temperature": ["MTL.txt -o out.npy"],
    "view": ["image.npy"],
    "hdl generate dprt": [f"{TINY_CORE} -o dprt"],
    "hdl generate idprt": [f"{TINY_CORE} -o idprt"],
    "hdl generate conv": [f"{TINY_CORE} -o conv"],
    "hdl generate relax": ["--stages 1 --max-width 8 -o relax"],
    "hdl generate unwrap": ["--width 8 --height 8 -o unwrap"],
    "hdl explore dprt": ["--n 7 --part ecp5-85"],
    "hdl explore idprt": ["--n 7 --part ecp5-85"],
    "hdl explore conv": ["--n 7 --part ecp5-85"],
    "hdl explore relax": ["--max-width 64 --part ecp5-85"],
    "hdl explore unwrap": ["--part ecp5-85"],
    "hdl synth": ["counter --part ecp5-25"],
    "verify dprt": ["--n 3 --simulator native"],
    "verify unwrap": ["--n 8 --simulator native"],
    "verify oqm": ["scan.toml"],
    "verify deconvolve": ["phase.npy --psf kernel.npy"],
    "verify spectral": [SCENE],
    # `bench cuda` takes half a minute under the emulator.
    "bench": ["dprt --n 7", "unwrap --n 16", "deconvolve --n 16"],
    "doctor": [""],
    "completions": ["bash"],
    "man": ["", "-o man"],
}
# Objects whose keys are data, such as the names of kernels.
MAPS = ["launches", "primitives"]
COUNTER = """
module counter (input wire clk, output reg [7:0] count);
    always @(posedge clk) count <= count + 1;
endmodule
"""


def write_inputs():
    random = np.random.default_rng(1)
    np.save("image.npy", random.integers(0, 4, (3, 3), np.uint8))
    np.save("kernel.npy", np.array([[1, 2, 1], [2, 4, 2], [1, 2, 1]], np.uint8))
    phase = np.add.outer(np.arange(24) / 2, np.arange(24) / 3)
    for name in ("phase", "20200101", "20200113"):
        np.save(f"{name}.npy", phase % (2 * np.pi))

    speckle = random.normal(size=(128, 128)) + 1j * random.normal(size=(128, 128))
    np.save("first.npy", speckle.astype(np.complex64))
    np.save("second.npy", np.roll(speckle, 1, 1).astype(np.complex64))

    lines = []
    for n in range(4):
        mixed = 13 + 12 * np.cos(phase - n * np.pi / 2)
        levels = {"mixed": mixed, "signal": 4, "reference": 9, "dark": 0}
        lines.append("[[camera]]")
        for kind, level in levels.items():
            np.save(f"{kind}{n}.npy", level + 0 * phase)
            lines.append(f"{kind} = '{kind}{n}.npy'")
    Path("scan.toml").write_text("\n".join(lines))

    scene = random.integers(2000, 9000, (4, 16, 16), np.uint16)
    np.save("scene.npy", scene)
    np.save("B10.npy", scene[0])
    constants = {"FILE_NAME": "B10.npy", "RADIANCE_MULT": 3e-4, "RADIANCE_ADD": 0.1}
    constants |= {"K1_CONSTANT": 774.9, "K2_CONSTANT": 1321.1}
    lines = ["GROUP = L1", "SPACECRAFT_ID = LANDSAT_8", "SENSOR_ID = OLI_TIRS"]
    lines += [f"{key}_BAND_10 = {value}" for key, value in constants.items()]
    Path("MTL.txt").write_text("\n".join([*lines, "END_GROUP = L1", "END"]))

    # It routes much faster than any generated core.
    Path("counter").mkdir()
    Path("counter/counter.v").write_text(COUNTER)
    core = {"top": "counter", "files": ["counter.v"]}
    core |= {"cycles_per_frame": 1, "frame_interval": 1}
    Path("counter/core.json").write_text(json.dumps(core))


def keys(value, path=""):
    """Such as `workers[].rank`."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            name = f"{path}.{key}".removeprefix(".")
            yield name
            if key not in MAPS:
                yield from keys(item, name)


def report(line):
    arguments = [*line.split(), "--json"]
    if arguments[0] == "view":
        command = [os.environ["PELLICLE"], *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            printed = server.stdout.readline()
            server.kill()
        return json.loads(printed)
    # The keys must not depend on whether this machine has a GPU.
    if "cuda" in arguments:
        done = run(*arguments, LD_LIBRARY_PATH=os.environ["PELLICLE_EMULATOR"])
    else:
        done = run(*arguments, CUDA_VISIBLE_DEVICES="")
    assert done.stdout, f"pellicle {line}: {done.stderr}"
    return json.loads(done.stdout)


def facts():
    untried = {name for name, is_group in commands().items() if not is_group} - set(
        RUNS
    )
    assert not untried, f"add a run of each to RUNS in {__file__}"
    write_inputs()
    for command, runs in RUNS.items():
        for arguments in runs:
            printed = report(f"{command} {arguments}")
            yield from (f"pellicle {command}  {key}" for key in keys(printed))
