"""MintPy's `load_data` takes a network of our results, with no file copied or renamed.

Needs numpy, tifffile, imagecodecs and mintpy. PELLICLE_NETWORK may name a folder of PyRate's
GeoTIFFs, such as its `cropA` of Mexico City; otherwise a small network is generated.
"""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tifffile
from command import pellicle, run
from numpy.testing import assert_allclose, assert_array_equal

mintpy = pytest.importorskip("mintpy")
h5py = pytest.importorskip("h5py")
readfile = pytest.importorskip("mintpy.utils.readfile")

FOLDER = os.environ.get("PELLICLE_NETWORK")
FOLDER = FOLDER and Path(FOLDER).resolve()
PLACE = {"X_FIRST": -99.19, "X_STEP": 0.00125, "Y_FIRST": 19.45, "Y_STEP": -0.00125}
WAVELENGTH = 0.0555


class Pair(NamedTuple):
    first: str
    second: str
    phase: np.ndarray
    coherence: np.ndarray

    @property
    def name(self) -> str:
        return f"{self.first[2:]}-{self.second[2:]}"

    @property
    def interferogram(self) -> np.ndarray:
        """PyRate marks missing phase with 0."""
        return np.where(self.phase == 0, 0, np.exp(1j * self.phase)).astype("c8")


def network() -> list[Pair]:
    if FOLDER:
        return [
            Pair(
                *re.findall(r"\d{8}", path.name),
                tifffile.imread(path),
                tifffile.imread(str(path).replace("eqa_unw", "flat_eqa_cc")),
            )
            for path in sorted(FOLDER.glob("*_eqa_unw.tif"))
        ]
    rows, columns = np.mgrid[:60, :100]
    bowl = np.exp(-((rows - 30) ** 2 + (columns - 55) ** 2) / 500)
    noise = np.random.default_rng(0).normal(0, 0.2, (3, *bowl.shape))
    dates = ["20180106", "20180130", "20180307"]
    return [
        Pair(dates[a], dates[b], 12 * (b - a) * bowl + noise[a + b - 1], 0.5 + bowl / 3)
        for a, b in [(0, 1), (0, 2), (1, 2)]
    ]


def write_rsc(path: str, keys: dict[str, object]) -> None:
    Path(path).write_text("".join(f"{name} {value}\n" for name, value in keys.items()))


def keys_of(pair: Pair) -> dict[str, object]:
    rows, columns = pair.phase.shape
    size = {"WIDTH": columns, "FILE_LENGTH": rows}
    return size | PLACE | {"WAVELENGTH": WAVELENGTH, "DATE12": pair.name}


def assert_unwrapped(phase: np.ndarray, pair: Pair) -> None:
    known = pair.phase != 0
    cycles = (phase - pair.phase)[known] / (2 * np.pi)
    assert_allclose(cycles, np.round(cycles), atol=1e-3)
    assert np.mean(abs(cycles - np.median(cycles)) < 0.5) > 0.97, pair.name


@pytest.mark.parametrize("baselines_apart", [False, True])
def test_load_data_takes_a_roi_pac_network(baselines_apart: bool) -> None:
    pairs = network()
    os.mkdir("in")
    for index, pair in enumerate(pairs):
        baseline = {"P_BASELINE_TOP_HDR": index, "P_BASELINE_BOTTOM_HDR": index + 2}
        keys = keys_of(pair)
        if baselines_apart:
            write_rsc(f"in/{pair.name.replace('-', '_')}_baseline.rsc", baseline)
        else:
            keys |= baseline
        pair.interferogram.tofile(f"in/{pair.name}.int")
        bands = [abs(pair.interferogram), pair.coherence]
        np.stack(bands, axis=1).astype("f4").tofile(f"in/{pair.name}.cor")
        for extension in ["int", "cor"]:
            write_rsc(f"in/{pair.name}.{extension}.rsc", keys)

    pellicle(
        "unwrap",
        *sorted(Path("in").glob("*.int")),
        *["--coherence", "{dir}/{name}.cor", "-o", "out/{name}.unw"],
        *["--components", "out/{name}_snap_connect.byt"],
    )
    assert not list(Path("out").glob("*.hdr"))
    Path("network.cfg").write_text(
        "mintpy.load.processor = roipac\n"
        "mintpy.load.unwFile = out/*.unw\n"
        "mintpy.load.corFile = in/*.cor\n"
        "mintpy.load.connCompFile = out/*.byt\n"
    )
    templates = [
        Path(mintpy.__file__).parent / "defaults/smallbaselineApp.cfg",
        "network.cfg",
    ]
    run(sys.executable, "-m", "mintpy.cli.load_data", "--template", *templates)

    with h5py.File("inputs/ifgramStack.h5") as stack:
        dates = [[pair.first, pair.second] for pair in pairs]
        assert stack["date"][:].astype(str).tolist() == dates
        assert_array_equal(stack["bperp"], np.arange(len(pairs)) + 1)
        for name, value in (PLACE | {"WAVELENGTH": WAVELENGTH}).items():
            assert float(stack.attrs[name]) == value
        for index, pair in enumerate(pairs):
            assert_unwrapped(stack["unwrapPhase"][index], pair)
            labels = np.fromfile(f"out/{pair.name}_snap_connect.byt", "u1")
            assert labels.any()
            assert_array_equal(stack["connectComponent"][index].ravel() > 0, labels > 0)


@pytest.mark.parametrize(
    "program", ["gamma", "gamma's rsc", "isce", "roipac", "geotiff"]
)
def test_mintpy_reads_each_kind_of_result(program: str) -> None:
    pair = network()[0]
    rows, columns = pair.phase.shape
    source = "in.tif" if program == "geotiff" else "in.int"
    pair.interferogram.astype(">c8" if "gamma" in program else "<c8").tofile("in.int")
    if program == "gamma":
        Path("in.int.par").write_text(
            f"range_samples: {columns}\nazimuth_lines: {rows}\n"
            f"radar_frequency: {299792458 / WAVELENGTH} Hz\n"
        )
    elif program == "isce":
        keys = {"width": columns, "length": rows, "data_type": "CFLOAT"}
        properties = "".join(
            f'<property name="{name}"><value>{value}</value></property>'
            for name, value in (keys | {"wavelength": WAVELENGTH}).items()
        )
        Path("in.int.xml").write_text(f"<imageFile>{properties}</imageFile>")
    elif program == "geotiff":
        items = f'<GDALMetadata><Item name="WAVELENGTH_METRES">{WAVELENGTH}</Item></GDALMetadata>'
        tifffile.imwrite(source, pair.interferogram, extratags=[(42112, "s", 0, items)])
    else:
        write_rsc("in.int.rsc", keys_of(pair) | {"PROCESSOR": program.split("'")[0]})

    pellicle("unwrap", source, "-o", "out.unw", "--components", "out.unw.conncomp")
    phase, attributes = readfile.read("out.unw")
    assert_unwrapped(phase, pair)
    assert float(attributes["WAVELENGTH"]) == pytest.approx(WAVELENGTH)
    labels = readfile.read("out.unw.conncomp")[0]
    assert_array_equal(labels.ravel(), np.fromfile("out.unw.conncomp", "u1"))
