"""Compares `spectral` and `view` with rasterio, and prints the manual's tables.

PELLICLE names the command.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
import rasterio
from command import peak_bytes, pellicle, run
from satellite import LARGE, LAYOUTS, chromium, landsat, rasterio_ndvi, settle, viewer
from tables import header, print_parts, row, seconds

# From the input until the frame after the last tile.
REDRAW = """async ([selector, index, value]) => {
    const [pane, input] = [document.querySelector(".pane"), document.querySelectorAll(selector)[index]];
    const drawn = new Promise((done) => new MutationObserver(() => pane.ariaBusy === "false" && done())
        .observe(pane, { attributes: true }));
    const started = performance.now();
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    await drawn;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def afresh(job, *arguments):
    Path("out.tif").unlink(missing_ok=True)
    return seconds(job, *arguments)


def ndvi():
    header(
        "Bands",
        "rasterio, whole",
        "rasterio, by windows",
        "Ours",
        "Peak memory",
        "Two threads",
    )
    for layout in LAYOUTS:
        job = ["spectral", "index", landsat(LARGE, (4, 5), layout), "-o", "out.tif"]
        rounds = [
            [
                afresh(rasterio_ndvi, "out.tif", by_windows)
                for by_windows in (False, True)
            ]
            + [afresh(pellicle, *job, "--threads", threads) for threads in (1, 2)]
            for _ in range(5)
        ]
        *baselines, ours, two = np.min(rounds, 0)
        memory = peak_bytes(*job, "--threads", 1)[0]
        ratios = (
            f"{baseline:.2f} s, {baseline / ours:.1f} x" for baseline in baselines
        )
        row(layout, *ratios, f"{ours:.2f} s", f"{memory / 1e6:.0f} MB", f"{two:.2f} s")


def cog():
    header("Product", "gdal_translate", "Ours", "Our size / GDAL's")
    scene = landsat((3500, 8000), (2, 3, 4, 5))
    options = ["COMPRESS=DEFLATE", "PREDICTOR=YES", "OVERVIEW_RESAMPLING=AVERAGE"]
    translate = ["gdal_translate", "-q", "-of", "COG", "plain.tif", "gdal.tif"]
    translate += [word for option in options for word in ("-co", option)]
    # Each of these jobs copies its input, as gdal_translate does.
    copies = {"index": "reflectance", "composite": "composite --range 0,255"}
    for product, copy in copies.items():
        pellicle("spectral", product, scene, "-o", "plain.tif")
        job = ["spectral", *copy.split(), "plain.tif", "--threads", 1, "-o"]
        rounds = [
            [seconds(run, *translate), afresh(pellicle, *job, "out.tif", "--cog")]
            for _ in range(3)
        ]
        theirs, ours = np.min(rounds, 0)
        size = Path("out.tif").stat().st_size / Path("gdal.tif").stat().st_size
        ratio = f"{theirs:.1f} s, {theirs / ours:.1f} x"
        row(product, ratio, f"{ours:.1f} s", f"{size:.3f}")


def memory():
    """Fifty tiles at once, all over a wide scene in strips, at each of three zooms."""
    scene = landsat((3500, 64000), range(2, 8), "LZW strips")
    command = [os.environ["PELLICLE"], "view", "--json", scene]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        address = json.loads(process.stdout.readline())["url"]
        tiles = [
            f"{address}files/0/pixels?bands={('2,1,0', '5,4,3')[k % 2]}&step={step}"
            f"&top={k * 256 % 2304}&left={k * 1024}&rows=256&columns=256"
            for step in (1, 2, 4)
            for k in range(50)
        ]
        with ThreadPoolExecutor(50) as pool:
            list(pool.map(lambda tile: urlopen(tile).read(), tiles))
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.kill()
    print(f"Peak memory: {int(status.split('VmHWM:')[1].split()[0]) >> 10} MiB")


def read_three_bands():
    for band in (4, 3, 2):
        with rasterio.open(f"B{band}.TIF") as file:
            file.read()


def redraws(page):
    """The median and the worst of a change of gain, and of a band."""
    page.wait_for_timeout(8000)
    changes = [[["[name=gain]", 0, step / 10] for step in range(1, 11)]]
    names = ["B5 nir", "B6 swir1", "B7 swir2"] * 3
    changes += [[["[name=band]", step // 3, name] for step, name in enumerate(names)]]
    times = [[page.evaluate(REDRAW, change) for change in kind] for kind in changes]
    return [f"{np.median(kind):.0f} ms, {max(kind):.0f}" for kind in times]


def view():
    header(
        "Bands",
        "One read",
        "First picture",
        "Gain, 1:2",
        "Band, 1:2",
        "Gain, 1:1",
        "Band, 1:1",
    )
    with chromium() as browser:
        for layout in LAYOUTS:
            scene, reads, firsts = landsat(LARGE, range(2, 8), layout), [], []
            for is_last in (False, False, True):
                reads.append(seconds(read_three_bands))
                page = browser.new_page(viewport={"width": 1260, "height": 1000})
                started = time.perf_counter()
                with viewer(scene) as address:
                    page.goto(address)
                    settle(page)
                    firsts.append(time.perf_counter() - started)
                    cells = []
                    for clicks in (4, 1) if is_last else ():
                        for _ in range(clicks):
                            page.get_by_label("Zoom in").click()
                            page.wait_for_timeout(500)
                        cells += redraws(page)
                page.close()
            read, first = min(reads), min(firsts)
            row(layout, f"{read:.2f} s", f"{first:.2f} s, {first / read:.2f} x", *cells)


if __name__ == "__main__":
    print_parts(__doc__, ndvi, cog, view, memory)
