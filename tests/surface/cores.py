"""Each generated core's top-level ports, register macros and `core.json` keys."""

import json
import re
from pathlib import Path

import c_api
from reports import keys, report

SIZES = {
    "dprt": "--n 7 --bits 8 --rows 2",
    "idprt": "--n 7 --bits 8 --rows 2",
    "conv": "--n 5 --bits 8 --rows 2",
    "relax": "--stages 1 --lanes 1 --max-width 64",
    "unwrap": "--width 8 --height 8 --frame-store axi",
}
PORT = re.compile(r"\b(input|output|inout)\s+(?:wire|reg)?\s*(\[[^\]]*\])?\s*(\w+)")


def ports(verilog):
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", verilog, flags=re.DOTALL)
    interface = re.search(r"^module .*?\);", code, re.DOTALL | re.MULTILINE)[0]
    for direction, width, name in PORT.findall(interface):
        yield f"port {name}: {direction} {width}".strip()


def core_facts(arguments):
    folder = Path(arguments.replace(" ", ""))
    report(f"hdl generate {arguments} -o {folder}")
    manifest = json.loads((folder / "core.json").read_text())
    yield f"module {manifest['top']}"
    yield from ports((folder / manifest["files"][0]).read_text())
    yield from (f"core.json {key}" for key in keys(manifest))
    for name, offset in manifest.get("registers", {}).items():
        yield f"register {name} at {offset:#04x}"
    if "header" in manifest:
        yield from c_api.facts(folder / manifest["header"])


def facts():
    for kind, size in SIZES.items():
        plain = set(core_facts(f"{kind} {size}"))
        video = set(core_facts(f"{kind} {size} --video"))
        yield from (f"{kind}  {fact}" for fact in plain & video)
        yield from (f"{kind} with --video  {fact}" for fact in video - plain)
        yield from (f"{kind} without --video  {fact}" for fact in plain - video)
