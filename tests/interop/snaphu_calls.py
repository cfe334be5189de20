"""How each client calls `snaphu`. Each function writes the inputs into the current folder."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import snaphu
from scenes import TAU, wrap
from scipy.spatial import KDTree

REAL = [str(Path(snaphu.__file__).with_name("snaphu"))]
FLOATS = (
    "INFILEFORMAT FLOAT_DATA\nOUTFILEFORMAT FLOAT_DATA\nCORRFILEFORMAT FLOAT_DATA\n"
)
GEOMETRY = "EARTHRADIUS 6378000.0\nNEARRANGE 831000\nDR 18.4\nDA 28.2\nRANGERES 28\nAZRES 44\nLAMBDA 0.0554658\n"


class Call(NamedTuple):
    arguments: str
    config: str
    phase: str
    bands: int = 1
    labels: tuple[str, str] | None = None  # the file and its type
    is_masked: bool = False


def ours():
    return [os.environ["PELLICLE"], "snaphu"]


def start(program, call, *more):
    Path("snaphu.conf").write_text(call.config)
    command = [*program, *call.arguments.split(), *more]
    return subprocess.run(
        command, input=call.config, capture_output=True, text=True, check=False
    )


def result(call, shape):
    """As (bands, rows, columns)."""
    samples = np.fromfile(call.phase, "f4")
    return samples.reshape(shape[0], call.bands, shape[1]).swapaxes(0, 1)


def interferogram(scene):
    return ((1 + scene.coherence) * np.exp(1j * scene.wrapped)).astype("c8")


def gmtsar(scene, width):
    np.where(scene.mask, scene.wrapped, 0).astype("f4").tofile("phase.in")
    (scene.coherence * scene.mask * (scene.coherence > 0.12)).tofile("corr.in")
    config = f"{FLOATS}AMPFILEFORMAT FLOAT_DATA\nALTITUDE 693000.0\n{GEOMETRY}NLOOKSRANGE 1\nNLOOKSAZ 1\n"
    line = f"phase.in {width} -f snaphu.conf -c corr.in -o unwrap.out -v -s -g conncomp.out"
    return Call(line, config, "unwrap.out", labels=("conncomp.out", "u1"))


def pygmtsar(scene, width):
    np.where(scene.mask, scene.wrapped, 0).astype("f4").tofile("phase")
    scene.mask.tofile("mask")
    scene.coherence.tofile("corr")
    lines = f"{FLOATS}{GEOMETRY}NPROC 2\nDEFOMAX_CYCLE 0\nTILEDIR tiles".splitlines()
    config = "".join(f"\n        {line}" for line in lines)
    line = f"phase {width} -M mask -f /dev/stdin -o out -d -g cc -c corr"
    return Call(line, config, "out", labels=("cc", "u1"), is_masked=True)


def snap(scene, width):
    scene.wrapped.tofile("Phase_ifg_X.snaphu.img")
    scene.coherence.tofile("coh_X.snaphu.img")
    Path("UnwPhase_ifg_X.snaphu.hdr").write_text("ENVI\nbyte order = 1\n")
    config = "# CONFIG FOR SNAPHU\nSTATCOSTMODE DEFO\nINITMETHOD MCF\nVERBOSE TRUE\n"
    config += "CORRFILE coh_X.snaphu.img\nOUTFILE UnwPhase_ifg_X.snaphu.img\nLOGFILE snaphu.log\n"
    config += f"{FLOATS}TRANSMITMODE REPEATPASS\nORBITRADIUS 7068948.96\n{GEOMETRY}NCORRLOOKS 23.8\n"
    config += "NTILEROW 2\nNTILECOL 2\nROWOVRLP 60\nCOLOVRLP 60\nNPROC 1\nTILECOSTTHRESH 500\n"
    config = config.replace(" ", " \t\t ").replace("\n", " \n")
    line = f"-f snaphu.conf Phase_ifg_X.snaphu.img {width}"
    return Call(line, config, "UnwPhase_ifg_X.snaphu.img")


def licsbas(scene, width):
    interferogram(scene).tofile("ifg")
    scene.mask.tofile("mask")
    scene.coherence.tofile("coh")
    (0.8 * scene.truth).astype("f4").tofile("est")
    config = "STATCOSTMODE DEFO\nINFILEFORMAT COMPLEX_DATA\nCORRFILEFORMAT FLOAT_DATA\n"
    config += "OUTFILEFORMAT FLOAT_DATA\nESTFILEFORMAT FLOAT_DATA\nDEFOMAX_CYCLE 1.2\nRMTMPTILE TRUE\n"
    line = f"-f snaphu.conf -M mask -o out -c coh -e est -g cc ifg {width}"
    return Call(line, config, "out", labels=("cc", "u1"), is_masked=True)


def miaplpy(scene, width):
    interferogram(scene).tofile("ifg")
    scene.coherence.tofile("cor")
    scene.mask.tofile("mask")
    config = "DEFOMAX_CYCLE 1.2\nCORRFILE cor\nCORRFILEFORMAT FLOAT_DATA\nBYTEMASKFILE mask\n"
    config += "CONNCOMPFILE out.conncomp\nNLOOKSRANGE 1\nNLOOKSAZ 1\nINITMETHOD MCF\nDEFOMAX_CYCLE 1.2\n"
    line = f"-f snaphu.conf -d ifg {width} -o out"
    return Call(line, config, "out", 2, ("out.conncomp", "u1"), is_masked=True)


def snaphu_py(scene, width):
    interferogram(scene).tofile("ifg")
    scene.coherence.tofile("cor")
    scene.mask.tofile("mask")
    config = (
        f"INFILE ifg\nLINELENGTH {width}\nCORRFILE cor\nCORRFILEFORMAT FLOAT_DATA\n"
    )
    config += (
        "OUTFILE out\nOUTFILEFORMAT FLOAT_DATA\nCONNCOMPFILE cc\nCONNCOMPOUTTYPE UINT\n"
    )
    config += f"NCORRLOOKS {scene.looks}\nSTATCOSTMODE SMOOTH\nINITMETHOD MCF\nBYTEMASKFILE mask\nNPROC 1\n"
    return Call("-f snaphu.conf", config, "out", labels=("cc", "u4"), is_masked=True)


CLIENTS = [gmtsar, pygmtsar, snap, licsbas, miaplpy, snaphu_py]


def stamps(shape, seed, share_unknown=0.03):
    """Scatterers fill a grid by nearest neighbour, and each pair of them has a cost from its time series."""
    random = np.random.default_rng(seed)
    count = shape[0] * shape[1] // 12
    points = random.uniform(0, 1, (count, 2)) * shape
    cell = KDTree(points).query(np.indices(shape).transpose(1, 2, 0))[1]
    smooth = 25 * np.sin(points[:, 0] / 17) * np.cos(points[:, 1] / 23)
    expected = smooth + random.normal(0, 0.5, count)
    noise = random.uniform(0.2, 1.3, count)
    phase = wrap(smooth + random.normal(0, noise))
    np.exp(1j * phase[cell]).astype("c8").tofile("snaphu.in")

    with open("snaphu.costinfile", "wb") as file:
        for a, b, sign in [(cell[:-1], cell[1:], -1), (cell[:, :-1], cell[:, 1:], 1)]:
            pair = np.minimum(a, b) * count + np.maximum(a, b)
            _, index, length = np.unique(pair, return_inverse=True, return_counts=True)
            index = index.reshape(pair.shape)
            jitter = random.normal(0, 0.9, length.size)[index] * np.sign(a - b)
            misfit = wrap(phase[b] - phase[a]) - (expected[b] - expected[a] + jitter)
            variance = (noise[a] ** 2 + noise[b] ** 2) / TAU**2 * length[index]
            is_unknown = (random.random(length.size) < share_unknown)[index] & (a != b)
            is_known = (a != b) & ~is_unknown
            offset = np.where(is_known, np.rint(sign * 200 * misfit / TAU), 0)
            sigsq = np.where(is_known, np.rint(400 * variance).clip(1), 1)
            shelf = np.where(is_unknown, 1, -32000)
            terms = [offset, sigsq, np.full(a.shape, 32000), shelf]
            np.stack(terms, axis=-1).astype("i2").tofile(file)
    config = "INFILE snaphu.in\nOUTFILE snaphu.out\nCOSTINFILE snaphu.costinfile\nSTATCOSTMODE DEFO\n"
    config += "INFILEFORMAT COMPLEX_DATA\nOUTFILEFORMAT FLOAT_DATA\n"
    return Call(f"-d -f snaphu.conf {shape[1]}", config, "snaphu.out")


def total_cost(call):
    """Of the result, as SNAPHU itself evaluates it."""
    line = call.arguments.split() + ["-q", "-C", f"INFILE {call.phase}", "-o", "unused"]
    line += ["-C", "UNWRAPPEDINFILEFORMAT FLOAT_DATA"]
    said = subprocess.run([*REAL, *line], capture_output=True, text=True, check=True)
    return float(said.stdout.split("Total solution cost:")[1].split()[0])
