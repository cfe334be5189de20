"""Runs the manual's examples as they stand, on generated files of the names that they use."""

import os
import re
import shutil
import urllib.request
from pathlib import Path

import h5py
import microscope
import numpy as np
import pytest
import satellite
import sentinel
import tifffile
import volumes
from command import pellicle, run
from PIL import Image
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md"] + [
    f"docs/{name}.md"
    for name in [
        "command",
        "dprt",
        "unwrap",
        "unwrap-large",
        "network",
        "volumes",
        "containers",
        "insar",
        "oqm",
        "deconvolve",
        "cluster",
        "spectral",
        "view",
        "cuda",
        "hardware",
        "conv-core",
        "relax-core",
        "unwrap-core",
    ]
]
# Routing takes minutes; `test_cores.py` does it.
ELSEWHERE = "pellicle hdl synth"
RANDOM = np.random.default_rng(1)


def fringes(rows, columns):
    y, x = np.ogrid[:rows, :columns]
    return np.exp(5j * np.sin(x / 19) * np.cos(y / 23)).astype(np.complex64)


def series():
    for pair in ["20200101_20200113", "20200101_20200125", "20200113_20200125"]:
        tifffile.imwrite(f"pairs/{pair}.int.tif", fringes(24, 1420))
        tifffile.imwrite(f"pairs/{pair}.cor.tif", np.full((24, 1420), 0.8, "f4"))
    echoes = np.angle([[fringes(20, 30) ** echo] * 6 for echo in (1, 2, 3)])
    volumes.save("phase.nii.gz", echoes)
    volumes.save("mag.nii.gz", np.ones_like(echoes))
    tifffile.imwrite("tomogram.tif", echoes[0])
    for number, echo in enumerate(echoes, 1):
        volumes.save(f"sub-01_echo-{number}_part-phase_GRE.nii.gz", echo)
        Path(f"sub-01_echo-{number}_part-phase_GRE.json").write_text(
            f'{{"EchoTime": 0.00{number}}}'
        )


def interferometry():
    wave, coherence = fringes(24, 1420), np.full((24, 1420), 0.8, np.float32)
    for folder in ["stack", "results", "pairs/a"]:
        os.makedirs(folder)
    for name in ["ifg", "unwrapped", "interferogram", "stack/a", "stack/b"]:
        tifffile.imwrite(f"{name}.tif", wave)
    tifffile.imwrite("pairs/a_wrapped_phase.tif", np.angle(wave))
    for name in ["coh", "coherence", "water", "pairs/a_corr"]:
        tifffile.imwrite(f"{name}.tif", coherence)
    tifffile.imwrite("crop.tif", wave[:, :30])
    for folder in [".", "pairs/a"]:
        wave.tofile(f"{folder}/filt.int")
        coherence.tofile(f"{folder}/filt.cor")
    wave.tofile("wrapped.int")
    layers = [
        ("phasefilt", "wrapPhase", np.angle(wave)),
        ("corr", "coherence", coherence),
    ]
    for grid, dataset, values in layers:
        with (
            h5py.File(f"{grid}.grd", "w") as one,
            h5py.File("ifgramStack.h5", "a") as both,
        ):
            one["z"], both[dataset] = values, [values, values]
    for name in ["pairs/a/filt", "wrapped"]:
        Path(f"{name}.int.rsc").write_text("WIDTH 1420\nFILE_LENGTH 24\n")

    noise = RANDOM.standard_normal((2, 1700, 10500), np.float32)
    speckle = ndimage.uniform_filter(noise[0] + 1j * noise[1], 2)
    for name, image in [("first", speckle), ("second", np.roll(speckle, 1, 1))]:
        image.tofile(f"{name}.slc")
        tifffile.imwrite(f"{name}.tif", image[:400, :600])
    tifffile.imwrite("dem.tif", np.zeros((425, 2625), np.float32))

    levels = {"signal": 4, "reference": 9, "dark": 0}
    for name, phase in [
        ("scan", np.angle(wave[:, :90])),
        ("blank", np.zeros((24, 90))),
    ]:
        lines = ["background = 'blank.toml'"] * (name == "scan")
        for n in range(4):
            lines.append("[[camera]]")
            for kind, level in (
                levels | {"mixed": 13 + 12 * np.cos(phase - n * np.pi / 2)}
            ).items():
                np.save(f"{name}-{kind}{n}.npy", level + 0 * phase)
                lines.append(f"{kind} = '{name}-{kind}{n}.npy'")
        Path(f"{name}.toml").write_text("\n".join(lines))


def pictures():
    photo = RANDOM.integers(0, 256, (480, 640), np.uint8)
    Image.fromarray(photo).save("photo.png")
    Image.fromarray(photo[:17, :17]).save("crop.png")
    np.save("kernel.npy", [[1, 2, 1], [0, 0, 0], [-1, -2, -1]])
    bead = np.zeros((9, 15, 15), np.float32)
    bead[4, 7, 7] = 1e5
    bead = ndimage.gaussian_filter(bead, 1.2)
    stack = RANDOM.poisson(200, (8, 40, 40)).astype(np.uint16)
    images = {
        "stack": stack,
        "huge": stack,
        "in": photo[:90, :90],
        "bead": bead + 100,
        "psf": bead,
    }
    for name, image in (
        images | dict.fromkeys(["nw", "ne", "sw", "se"], bead[4])
    ).items():
        tifffile.imwrite(f"{name}.tif", image)
    microscope.save(
        "stack.ome.tif",
        microscope.stack(),
        microscope.ome(microscope.OBJECTIVE + microscope.image(0, "<TiffData/>")),
    )
    shutil.copy("stack.ome.tif", "wells.ome.tif")
    shutil.move(satellite.landsat((50, 60)), "LC08_MTL.txt")
    shutil.make_archive("S2A", "zip", base_dir=sentinel.product("2A")[0])
    for band, name in [(4, "red"), (5, "nir")]:
        shutil.copy(f"B{band}.TIF", f"{name}.tif")
        shutil.move(f"B{band}.TIF", f"LC08_L1TP_B{band}.TIF")
        mtl = Path("LC08_MTL.txt")
        mtl.write_text(mtl.read_text().replace(f"B{band}.", f"LC08_L1TP_B{band}."))
    bands = np.stack([satellite.counts((50, 60), n) for n in range(3)])
    satellite.save("sentinel2.tif", bands)
    with satellite.rasterio.open("sentinel2.tif", "r+") as file:
        file.descriptions = ["B8", "B8A", "B12"]


def follow(line):
    _, job, *words = line.partition("#")[0].split()
    if job != "view":
        return run("sh", "-c", line)
    # On any free port.
    files = words[: words.index("--port")] if "--port" in words else words
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with satellite.viewer(*files) as address:
        assert opener.open(address).status == 200


def test_every_example_runs(monkeypatch):
    interferometry()
    series()
    pictures()
    run(ROOT / "tests/cuda-emulator/build", "emulator")
    monkeypatch.setenv("PATH", str(Path(os.environ["PELLICLE"]).parent), prepend=":")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path("emulator").resolve()))
    monkeypatch.setenv("HOME", str(Path.cwd()))
    for page in PAGES:
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        lines = "".join(blocks).replace("\\\n", "").splitlines()
        ours = [line for line in lines if line.startswith("pellicle ")]
        assert ours, page
        for line in (line for line in ours if not line.startswith(ELSEWHERE)):
            print(f"{page}: {line}")
            follow(line)


@pytest.mark.parametrize("name", ["hardware", "unwrap-core"])
def test_the_table_of_cores_is_what_explore_prints(name):
    page = (ROOT / f"docs/{name}.md").read_text()
    line, shown = re.search(
        r"```console\n\$ pellicle (.*?)\n(.*?)```", page, re.DOTALL
    ).groups()
    printed = {tuple(one.split()) for one in pellicle(*line.split()).splitlines()}
    assert {tuple(one.split()) for one in shown.splitlines()} - printed == {("...",)}


def test_getting_started_prints_what_it_shows(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(os.environ["PELLICLE"]).parent), prepend=":")
    page = (ROOT / "docs/getting-started.md").read_text()
    lines = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).splitlines()
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    shown = "\n".join(line for line in lines if not line.startswith("$ "))
    printed = run("bash", "-ec", f"exec 2>&1\n{script}")

    def steady(text):
        varying = r"[\d.]+ m?s\b|\d+ MiB|avx\w+|portable"
        return re.sub(varying, "", text).splitlines()

    assert steady(printed) == steady(shown)
