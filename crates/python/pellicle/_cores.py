"""Cores for FPGAs."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass
from typing import Literal, Unpack

from ._call import Path, call, with_help
from ._options import CoreOptions


@dataclass(frozen=True)
class Core:
    """A generated core.

    `top` is the top module, and `files` are the source files, with the top module first.
    `cycles_per_frame` is the latency and `frame_interval` the initiation interval, in clock cycles.
    """

    top: str
    files: list[pathlib.Path]
    cycles_per_frame: int
    frame_interval: int


@with_help(CoreOptions)
def generate_core(
    kind: Literal["dprt", "idprt", "conv", "relax", "unwrap"],
    folder: Path,
    **options: Unpack[CoreOptions],
) -> Core:
    """Writes Verilog, testbenches, constraints and a FuseSoC core, as `pellicle hdl generate`.

    `kind` is "dprt", "idprt", "conv", "relax" or "unwrap". Each takes the options that its
    command has.
    """
    if kind not in ("dprt", "idprt", "conv", "relax", "unwrap"):
        raise ValueError(
            f"the core {kind!r} is none of dprt, idprt, conv, relax, unwrap"
        )
    _, made = call(f"hdl generate {kind}", [], {"folder": folder, **options})
    files = [pathlib.Path(folder, name) for name in made["files"]]
    return Core(made["top"], files, made["cycles_per_frame"], made["frame_interval"])
