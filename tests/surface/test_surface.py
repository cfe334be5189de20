"""Compares the public surface with its record, which is sorted text with one fact on each line.

`tests/surface/run` sets the environment, and `tests/surface/run --update` rewrites the record.
"""

import os
from pathlib import Path

import c_api
import command_line
import cores
import matlab_api
import pytest
import python_api
import reports
import rust_api

RECORD = Path(__file__).resolve().parent / "record"
CAPI = RECORD.parents[2] / "crates/capi"
PARTS = {
    "c": lambda: c_api.facts(CAPI / "include/pellicle.h"),
    "cores": cores.facts,
    "flags": command_line.facts,
    "matlab": lambda: matlab_api.facts(CAPI / "matlab"),
    "python": python_api.facts,
    "reports": reports.facts,
    "rust": lambda: rust_api.facts(Path(os.environ["PELLICLE_DOC"], "pellicle")),
}
ADVICE = """\
A line with - is gone from the product, which breaks its users if the manual documents it. A line with + is new.
If the changes are intended, run `tests/surface/run --update` and commit the record."""


@pytest.mark.parametrize("part", PARTS)
def test_matches_the_record(part, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, path = set(PARTS[part]()), RECORD / f"{part}.txt"
    assert found
    if request.config.getoption("--update"):
        path.write_text("".join(f"{fact}\n" for fact in sorted(found)))
    recorded = set(path.read_text().splitlines())
    changes = [f"- {fact}" for fact in sorted(recorded - found)]
    changes += [f"+ {fact}" for fact in sorted(found - recorded)]
    if changes:
        pytest.fail("\n".join([*changes, ADVICE]), pytrace=False)
