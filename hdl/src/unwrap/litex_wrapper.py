"""The unwrapping core as a LiteX module. Keep this file in the core's folder, beside core.json.

soc.unwrapper = Unwrapper(soc.platform)
soc.comb += camera.source.connect(soc.unwrapper.sink)
soc.unwrapper.connect_to_sdram(soc, offset=0x100_0000)  # with --frame-store axi
"""

import json
from pathlib import Path
from typing import Any

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import stream
from litex.soc.interconnect.axi import AXIInterface
from migen import ClockSignal, Instance, ResetSignal, Signal

FOLDER = Path(__file__).resolve().parent
CORE = json.loads((FOLDER / "core.json").read_bytes())
ADDRESS_SIGNALS = ["id", "addr", "len", "size", "burst", "lock", "cache", "prot"]
# For each channel: whether the core drives it, and its payload.
CHANNELS = {
    "aw": (True, ADDRESS_SIGNALS),
    "w": (True, ["data", "strb", "last"]),
    "b": (False, ["id", "resp"]),
    "ar": (True, ADDRESS_SIGNALS),
    "r": (False, ["id", "data", "resp", "last"]),
}


def ports(
    prefix: str, endpoint: Any, is_driven: bool, payload: list[str]
) -> dict[str, Any]:
    """The arguments of an Instance that connect one channel."""
    forward, backward = ("o", "i") if is_driven else ("i", "o")
    found = {
        f"{forward}_{prefix}{name}": getattr(endpoint, name)
        for name in [*payload, "valid"]
    }
    return found | {f"{backward}_{prefix}ready": endpoint.ready}


class Unwrapper(LiteXModule):
    """Pixels go into `sink` and come out of `source`, in the `sys` clock domain.

    `last` is the core's tlast, and in a core with video framing `first` is its tuser.
    `error` is high for one clock after a framing error, or an error response from the memory.
    A core with an external frame store has its AXI4 master in `bus`.
    """

    def __init__(self, platform: Any) -> None:
        if Path(__file__).stem != f"{CORE['top']}_litex":
            raise ValueError(
                "core.json is another core's: give each a folder of its own"
            )
        self.sink = stream.Endpoint([("data", CORE["input_lane_bits"])])
        self.source = stream.Endpoint([("data", CORE["output_lane_bits"])])
        self.error = Signal()

        connections = {"i_clk": ClockSignal(), "i_rst": ResetSignal()}
        connections |= ports("s_axis_t", self.sink, False, ["data", "last"])
        connections |= ports("m_axis_t", self.source, True, ["data", "last"])
        if CORE["video"]:
            connections["i_s_axis_tuser"] = self.sink.first
            connections["o_m_axis_tuser"] = self.source.first
        if CORE["frame_store"] == "axi":
            self.bus = AXIInterface(data_width=CORE["axi_bits"])
            for name, (is_driven, payload) in CHANNELS.items():
                channel = getattr(self.bus, name)
                connections |= ports(f"m_axi_{name}", channel, is_driven, payload)
        self.specials += Instance(CORE["top"], o_error=self.error, **connections)
        for file in CORE["files"]:
            platform.add_source(str(FOLDER / file))

    def connect_to_sdram(self, soc: Any, offset: int) -> None:
        """Gives the core a LiteDRAM port, and keeps its frames `offset` bytes into the SDRAM.

        The SoC gets a region of that memory, under the core's name. Software must leave it alone.
        """
        from litedram.frontend.axi import LiteDRAMAXI2Native

        if CORE["frame_store"] != "axi":
            raise ValueError(
                "this core keeps its frames in block RAM, and needs no SDRAM"
            )
        sdram, size = soc.bus.regions["main_ram"], CORE["memory_bytes"]
        if offset % 256 or not 0 <= offset <= sdram.size - size:
            raise ValueError(
                f"the core needs {size} of the SDRAM's {sdram.size} bytes: "
                "give an offset that leaves room for them, and is a multiple of 256"
            )
        region = SoCRegion(origin=sdram.origin + offset, size=size, linker=True)
        soc.bus.add_region(CORE["top"], region)

        moved = AXIInterface(data_width=CORE["axi_bits"])
        self.comb += self.bus.connect(moved, omit={"addr"})
        shift = (offset - CORE["axi_base"]) % 2**32
        self.comb += moved.aw.addr.eq(self.bus.aw.addr + shift)
        self.comb += moved.ar.addr.eq(self.bus.ar.addr + shift)
        port = soc.sdram.crossbar.get_port(data_width=CORE["axi_bits"])
        self.bridge = LiteDRAMAXI2Native(moved, port)
