"""ISCE2's class `contrib.Snaphu.Snaphu`, which runs `pellicle snaphu` on files."""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from ..._call import Path
from ._sidecars import write_sidecars

_SCHEMES = {"ALT_LINE_DATA": "BIL", "ALT_SAMPLE_DATA": "BIP", "FLOAT_DATA": "BIP"}


def _setter(name: str) -> Callable[[Any, Any], None]:
    def set_value(self: Any, value: Any, /) -> None:
        setattr(self, name, value)

    set_value.__doc__ = f"Sets `{name}`."
    return set_value


class Snaphu:
    """Unwraps `input` into `output`, and labels its components in `output` + ".conncomp".

    Each of the two gets an `.xml` and a `.vrt`. The geometry, and the settings that tune SNAPHU's
    solver, have no effect. A failure raises RuntimeError.
    """

    input: Path | None = None
    output: Path | None = None
    width: int | None = None
    corrfile: Path | None = None
    corrLooks: float | None = None
    magnitude: Path | None = None
    intFileFormat: str = "COMPLEX_DATA"
    corFileFormat: str = "ALT_LINE_DATA"
    unwFileFormat: str = "ALT_LINE_DATA"
    costMode: str = "DEFO"
    maxComponents: int = 32
    # ISCE2 says 0.01, but passes it on as an integer.
    minConnectedComponentFrac: float = 0
    dumpConnectedComponents: bool = True

    setInput = _setter("input")
    setOutput = _setter("output")
    setWidth = _setter("width")
    setCorrfile = _setter("corrfile")
    setCorrLooks = _setter("corrLooks")
    setIntFileFormat = _setter("intFileFormat")
    setCorFileFormat = _setter("corFileFormat")
    setUnwFileFormat = _setter("unwFileFormat")
    setCostMode = _setter("costMode")
    setMaxComponents = _setter("maxComponents")
    setAltitude = _setter("altitude")
    setAzimuthLooks = _setter("azimuthLooks")
    setDefoMaxCycles = _setter("defoMaxCycles")
    setEarthRadius = _setter("earthRadius")
    setInitMethod = _setter("initMethod")
    setInitOnly = _setter("initOnly")
    setRangeLooks = _setter("rangeLooks")
    setWavelength = _setter("wavelength")

    def __init__(self, family: str = "", name: str = "") -> None:
        self.family, self.name = family or "snaphu", name

    def configure(self) -> None:
        """ISCE2 reads its own configuration files here. This class has none."""

    def prepare(self) -> None:
        """Checks that the files and the width are set."""
        for name in ("input", "output", "width"):
            if getattr(self, name) is None:
                raise ValueError(f"{name} is not set: call set{name.title()}")

    def unwrap(self) -> None:
        """Writes the unwrapped phase, and the labels unless `dumpConnectedComponents` is false."""
        self.prepare()
        output = _name(self.output)
        labels = ["-g", f"{output}.conncomp"] if self.dumpConnectedComponents else []
        self._run(_name(self.input), "-o", output, *labels)
        bands = 1 if self.unwFileFormat == "FLOAT_DATA" else 2
        width, scheme = int(self.width or 0), _SCHEMES[self.unwFileFormat]
        write_sidecars(output, width, "FLOAT", bands, scheme)
        if labels:
            write_sidecars(labels[1], width, "BYTE", 1, "BIP")

    def growConnectedComponentsOnly(
        self, infile: Path | None = None, outfile: Path | None = None
    ) -> None:
        """Labels a file that is already unwrapped, by default `output`."""
        if self.width is None or not (infile or self.output):
            self.prepare()
        unwrapped = _name(infile or self.output)
        labels = _name(outfile or f"{unwrapped}.conncomp")
        self._run(unwrapped, "-G", labels)
        write_sidecars(labels, int(self.width or 0), "BYTE", 1, "BIP")

    def _run(self, *arguments: str) -> None:
        keywords = {
            "LINELENGTH": int(self.width or 0),
            "INFILEFORMAT": self.intFileFormat,
            "CORRFILEFORMAT": self.corFileFormat,
            "OUTFILEFORMAT": self.unwFileFormat,
            "UNWRAPPEDINFILEFORMAT": self.unwFileFormat,
            "STATCOSTMODE": self.costMode,
            "NCORRLOOKS": self.corrLooks,
            "MAXNCOMPS": self.maxComponents,
            "MINCONNCOMPFRAC": self.minConnectedComponentFrac,
        }
        command = [sys.executable, "-P", "-m", "pellicle", "snaphu", *arguments]
        for keyword, value in keywords.items():
            command += [] if value is None else ["-C", f"{keyword} {value}"]
        for flag, path in [("-c", self.corrfile), ("-m", self.magnitude)]:
            command += [] if path is None else [flag, _name(path)]
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.strip())
        sys.stderr.write(done.stderr)


def _name(path: Path | None) -> str:
    """In a form that is not taken for a flag."""
    name = os.fspath(path or "")
    return os.path.join(os.curdir, name) if name.startswith("-") else name
