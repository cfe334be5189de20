"""Measures cores with `pellicle hdl synth`; PELLICLE names the command.

measure_cores.py model > crates/synth/src/model/runs.jsonl    what `hdl explore` is fitted to
measure_cores.py table                                        the table in docs/hardware.md

Each takes an hour or two.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

from command import pellicle
from tables import header, row

CELLS = ["luts", "flip_flops", "block_rams", "dsps"]
OPTIONS = {
    "dprt": ["n", "bits", "rows", "lanes"],
    "idprt": ["n", "bits", "rows", "lanes"],
    "conv": ["n", "bits", "rows", "lanes", "kernel_bits", "convolvers"],
    "relax": ["stages", "lanes", "max_width"],
    "unwrap": ["width", "height", "bits", "quality", "input", "frame_store", "video"],
}

FITTED = [
    ("dprt", 5, 8, 1, 5),
    ("dprt", 7, 4, 7, 1),
    ("dprt", 13, 16, 3, 2),
    ("dprt", 17, 8, 17, 17),
    ("dprt", 23, 2, 8, 23),
    ("dprt", 31, 8, 2, 1),
    ("dprt", 37, 6, 12, 8),
    ("dprt", 71, 8, 1, 71),
    ("idprt", 7, 12, 2, 7),
    ("idprt", 11, 8, 11, 4),
    ("idprt", 19, 16, 1, 1),
    ("idprt", 29, 4, 7, 29),
    ("idprt", 67, 8, 3, 67),
    ("conv", 5, 8, 2, 5, 8, 1),
    ("conv", 7, 6, 7, 1, 10, 3),
    ("conv", 13, 8, 3, 13, 6, 2),
    ("relax", 1, 1, 64),
    ("relax", 1, 1, 4096),
    ("relax", 2, 1, 1024),
    ("relax", 1, 2, 512),
    ("relax", 2, 2, 2048),
    ("unwrap", 64, 48, 8, False, "phase", "internal", False),
    ("unwrap", 256, 256, 8, False, "phase", "internal", False),
    ("unwrap", 400, 300, 12, True, "four-step", "axi", True),
]
HELD_OUT = [
    ("dprt", 11, 12, 5, 3),
    ("dprt", 23, 8, 23, 23),
    ("dprt", 61, 8, 4, 61),
    ("dprt", 127, 8, 2, 127),
    ("idprt", 17, 10, 4, 17),
    ("idprt", 43, 8, 7, 1),
    ("conv", 11, 10, 2, 4, 8, 1),
    ("conv", 31, 8, 2, 31, 8, 1),
    ("relax", 4, 1, 1024),
    ("relax", 1, 3, 1920),
    ("unwrap", 640, 480, 8, False, "phase", "axi", True),
]
# Each with its part, and the clock to aim for if it is routed.
TABLE = [
    (("dprt", 61, 8, 4, 61), "ecp5-85", 125),
    (("idprt", 61, 8, 4, 61), "ecp5-85", 125),
    (("dprt", 127, 8, 2, 127), "ecp5-85", 100),
    (("idprt", 127, 8, 2, 127), "ecp5-85", 100),
    (("conv", 31, 8, 2, 31, 8, 1), "ecp5-85", 100),
    (("relax", 4, 1, 1024), "ecp5-85", 100),
    (("unwrap", 640, 480, 8, False, "phase", "axi", True), "ecp5-85", 110),
    (("unwrap", 256, 256, 8, False, "phase", "internal", False), "ecp5-85", 110),
    (("relax", 4, 2, 1024), "ecp5-85", None),
    (("relax", 3, 3, 1024), "ecp5-85", None),
    (("dprt", 251, 8, 2, 251), "ecp5-85", None),
    (("idprt", 251, 8, 2, 251), "ecp5-85", None),
    (("dprt", 251, 8, 2, 251), "xc7a100t", None),
    (("idprt", 251, 8, 2, 251), "xc7a100t", None),
]


def options(core):
    return dict(zip(OPTIONS[core[0]], core[1:], strict=True))


def arguments(core):
    flags = (
        f"--{key.replace('_', '-')}{'' if value is True else f'={value}'}"
        for key, value in options(core).items()
        if value is not False
    )
    return [core[0], *flags]


def synthesise(core, part, *flow):
    with tempfile.TemporaryDirectory() as folder:
        pellicle("hdl", "generate", *arguments(core), "-o", folder)
        sheet = pellicle("hdl", "synth", folder, "--part", part, *flow, "--json")
    return json.loads(sheet)


def print_runs():
    for core in FITTED + HELD_OUT:
        for family, part in [("ecp5", "ecp5-85"), ("xc7", "xc7a200t")]:
            sheet = synthesise(core, part, "--no-route")
            run = {"family": family, "held_out": core in HELD_OUT, "core": core[0]}
            run |= options(core) | {key: sheet[key] for key in CELLS}
            print(json.dumps(run), flush=True)


def print_table():
    header("Core", "Part", *CELLS, "Clocks", "Aim", "MHz", "Frames a second")
    for core, part, mhz in TABLE:
        sheet = synthesise(core, part, f"--mhz={mhz}" if mhz else "--no-route")
        cells = (f"{sheet[key]:,}" for key in CELLS)
        clocks = f"{sheet['cycles_per_frame']:,}"
        fmax = f"{sheet['fmax_mhz']:.1f}" if mhz else ""
        rate = f"{sheet['frames_per_second']:,.0f}" if mhz else ""
        row(" ".join(arguments(core)), part, *cells, clocks, mhz or "", fmax, rate)


if __name__ == "__main__":
    {"model": print_runs, "table": print_table}[sys.argv[1]]()
