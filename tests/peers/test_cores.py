"""Cores too large for the quick tests, and whole runs of synthesis."""

import json
from pathlib import Path

import pytest
from command import pellicle, run


def generate(core, *options):
    pellicle("hdl", "generate", core, *options, "-o", ".")
    return json.loads(Path("core.json").read_text())


@pytest.mark.parametrize(
    "options",
    [
        ["--n", 509, "--rows", 16],
        ["--n", 251, "--rows", 251],
        ["--n", 127, "--rows", 2, "--lanes", 1, "--bits", 32],
    ],
    ids=str,
)
def test_large_cores_agree_under_verilator(options):
    report = json.loads(pellicle("verify", "dprt", *options, "--json"))
    simulators = [check.get("simulator") for check in report["checks"]]
    assert report["agree"] and simulators.count("verilator") == 3


@pytest.mark.parametrize("core", ["dprt", "idprt"])
def test_a_large_core_passes_its_testbench(core):
    made = generate(core, "--n", 127, "--rows", 8, "--lanes", 32, "--signed")
    run("iverilog", "-g2005", "-o", "tb.vvp", made["testbench"], *made["files"])
    assert run("vvp", "tb.vvp").startswith("PASS")


@pytest.mark.parametrize("core", ["dprt", "idprt"])
@pytest.mark.parametrize(
    ("flow", "block_ram", "multiplier"),
    [
        ("synth_ecp5", "*DP*16KD", "MULT18X18D"),
        ("synth_xilinx -flatten -noiopad", "RAMB*", "DSP48*"),
    ],
)
def test_synthesis_takes_block_ram_and_no_multiplier(core, flow, block_ram, multiplier):
    made = generate(core, "--n", 131, "--rows", 2, "--bits", 4)
    script = (
        f"{flow} -top {core}; select -assert-min 2 t:{block_ram}; "
        f"select -assert-none t:{multiplier} t:TRELLIS_DPR16X4 t:RAM*M t:RAM*X1*"
    )
    run("yosys", "-q", "-p", script, *made["files"])
