"""Drives the core through cocotbext-axi, and checks it on the testbench's vectors.

With Icarus Verilog and `pip install cocotb cocotbext-axi`, run this file with python.
It builds in a temporary folder, and exits with 0 if the core passed.
"""

import itertools
import json
import logging
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import (
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiRam,
    AxiResp,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

HERE = Path(__file__).resolve()
FOLDER = HERE.parent.parent
CORE = json.loads((FOLDER / "core.json").read_bytes())
PERIOD_NS = 10


class Beat(NamedTuple):
    data: bytes
    last: int
    user: int
    dest: int


def lines(kind: str) -> list[str]:
    path = HERE.with_name(f"{CORE['top']}_{kind}.hex")
    return path.read_text(encoding="ascii").split()


def beats(kind: str) -> list[Beat]:
    """A line is {tdest, tuser, tlast} in one digit, and then tdata."""
    found = []
    for line in lines(kind):
        side, data = int(line[0], 16), bytes.fromhex(line[1:])
        found.append(Beat(data[::-1], side & 1, side >> 1 & 1, side >> 2))
    return found


def packets(stream: list[Beat]) -> Iterator[AxiStreamFrame]:
    """What cocotbext-axi calls a frame: the bytes up to a tlast, with tuser and tdest."""
    start = 0
    for end, beat in enumerate(stream, start=1):
        if beat.last:
            packet, start = stream[start:end], end
            data = b"".join(one.data for one in packet)
            user = [one.user for one in packet for _ in one.data]
            yield AxiStreamFrame(data, tuser=user, tdest=beat.dest)


def stalls(seed: int) -> Iterator[bool]:
    draw = random.Random(seed)
    return (draw.random() < 0.3 for _ in itertools.count())


def add_memory(dut: Any, stalling: bool) -> None:
    """Serves the core's AXI4 master. The RAM checks its bursts too."""
    ram = AxiRam(AxiBus.from_prefix(dut, "m_axi"), dut.clk, size=2**32)
    writes, reads = ram.write_if, ram.read_if
    assert writes and reads
    channels = [writes.aw_channel, writes.w_channel, writes.b_channel]
    for seed, channel in enumerate([*channels, reads.ar_channel, reads.r_channel]):
        channel.set_pause_generator(stalls(3 + seed) if stalling else None)


async def watch_error(dut: Any) -> None:
    await RisingEdge(dut.error)
    raise AssertionError("the core raised `error`")


async def exchange(
    source: AxiStreamSource,
    sink: AxiStreamSink,
    sent: list[Beat],
    expected: list[Beat],
) -> None:
    for packet in packets(sent):
        await source.send(packet)
    max_clocks = 20 * CORE["cycles_per_frame"]
    for wanted in packets(expected):
        got = await with_timeout(sink.recv(False), max_clocks * PERIOD_NS, "ns")
        assert got.tdata == wanted.tdata, "wrong data"
        assert not CORE["video"] or got.tuser == wanted.tuser, "wrong tuser"


@cocotb.test()
@cocotb.parametrize(stalling=[False, True])
async def gives_the_expected_frames(dut: Any, stalling: bool) -> None:
    logging.getLogger(f"cocotb.{CORE['top']}").setLevel(logging.WARNING)
    dut.rst.value = 1
    Clock(dut.clk, PERIOD_NS, "ns").start()
    await ClockCycles(dut.clk, 2)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk)
    if stalling:
        source.set_pause_generator(stalls(1))
        sink.set_pause_generator(stalls(2))
    if CORE.get("frame_store") == "axi":
        add_memory(dut, stalling)
    dut.rst.value = 0
    cocotb.start_soon(watch_error(dut))

    sent, expected = beats("input"), beats("expected")
    if "registers" not in CORE:
        await exchange(source, sink, sent, expected)
    else:
        master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk)
        for line in lines("writes"):
            follow, address, value = (int(word, 16) for word in line.split("_"))
            answer = await master.write(address, value.to_bytes(4, "little"))
            assert answer.resp == AxiResp.OKAY, "a write was refused"
            assert await master.read_dword(address) == value, "wrong register"
            await exchange(source, sink, sent[:follow], expected[:follow])
            sent, expected = sent[follow:], expected[follow:]
    await ClockCycles(dut.clk, 100)
    assert sink.empty() and sink.idle(), "beats after the last frame"


def main() -> int:
    if HERE.stem != f"{CORE['top']}_cocotb":
        sys.exit("core.json is another core's: give each core a folder of its own")
    runner = get_runner("icarus")
    with tempfile.TemporaryDirectory() as build:
        sources = [FOLDER / file for file in CORE["files"]]
        runner.build(sources=sources, hdl_toplevel=CORE["top"], build_dir=build)
        results = runner.test(test_module=HERE.stem, hdl_toplevel=CORE["top"])
        tests, failures = get_results(results)
    return 0 if tests and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
