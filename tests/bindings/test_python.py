import concurrent.futures
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
import urllib.request
from pathlib import Path

import numpy as np
import pellicle
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import convolve2d

ROOT = Path(__file__).resolve().parents[2]
RANDOM = np.random.default_rng(1)
Y, X = np.mgrid[:45, :62]
TRUTH = 0.004 * (X - 20) ** 2 + 0.5 * Y
WRAPPED = np.angle(np.exp(1j * TRUTH))
PSF = RANDOM.uniform(0.1, 1, (5, 3))


def command(*words):
    done = subprocess.run(
        ["pellicle", *words], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def layouts(array):
    yield np.asfortranarray(array)
    yield array[..., ::-1, ::-1].copy()[..., ::-1, ::-1]
    yield np.repeat(array, 2, -1)[..., ::2]
    yield array.astype(array.dtype.newbyteorder())
    packed = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    packed["value"] = array
    yield packed["value"]
    yield np.ma.array(array)


COUNTS = RANDOM.integers(1, 4000, (3, 23, 31), np.uint16)
SPECKLE = RANDOM.normal(size=(45, 62)) + 1j * RANDOM.normal(size=(45, 62))
STEPS = {"coregister": False, "flatten": False, "alpha": 0}


def microscopy(mixed):
    level = [np.full((4, *TRUTH.shape), value) for value in (4.0, 9.0, 0.0)]
    return pellicle.oqm(pellicle.Cameras(mixed, *level), wavelength=633)


MIXED = np.array([13 + 12 * np.cos(TRUTH - n * np.pi / 2) for n in range(4)])
JOBS = {
    "dprt": (pellicle.dprt, COUNTS),
    "idprt": (pellicle.idprt, pellicle.dprt(COUNTS)),
    "convolve": (lambda image: pellicle.convolve(image, image[0, :3, :4]), COUNTS),
    "unwrap": (pellicle.unwrap, WRAPPED),
    "coherence": (
        lambda weights: pellicle.unwrap(SPECKLE, weights, weights > 0.1),
        X / 62,
    ),
    "deconvolve": (
        lambda image: pellicle.deconvolve(image, image[:, :3, :5], psf_as_is=True),
        COUNTS,
    ),
    "oqm": (lambda mixed: microscopy(mixed).phase, MIXED),
    "insar": (
        lambda first: pellicle.insar(first, SPECKLE, **STEPS).unwrapped,
        SPECKLE * np.exp(1j * TRUTH),
    ),
    "index": (lambda scene: pellicle.index(scene, (3, 1)), COUNTS),
}


@pytest.mark.filterwarnings("ignore::pellicle.PellicleWarning")
@pytest.mark.parametrize("name", JOBS)
def test_any_layout_gives_the_same(name):
    job, array = JOBS[name]
    for other in layouts(array):
        assert_array_equal(np.asarray(job(other)), job(array))


def test_each_job_against_a_truth():
    image = COUNTS[0]
    assert_array_equal(pellicle.idprt(pellicle.dprt(image), image.shape), image)
    assert pellicle.idprt(pellicle.dprt(image > 2000), dtype=float).dtype == np.float64
    sums = pellicle.convolve(image.tolist(), [[1, -2], [3, 4]], "valid")
    assert_array_equal(sums, convolve2d(image, [[1, -2], [3, 4]], "valid"))
    second = SPECKLE * np.exp(-1j * TRUTH)
    radar = pellicle.insar(
        SPECKLE, second, reference_point=(0, 0), wavelength=4 * np.pi, **STEPS
    )
    for phase in [
        pellicle.unwrap(WRAPPED, backend="reference"),
        pellicle.unwrap(np.degrees(WRAPPED), period=360, method="lp", threads=1),
        microscopy(MIXED).path_difference * 2 * np.pi / 633,
        -radar.displacement,
    ]:
        assert np.ptp(phase - TRUTH) < 1e-3
    assert radar.filtered is None and radar.warp is None

    psf = pellicle.psf(1.4, 520, 1.515, (65, 65), size=(15, 15))
    assert pellicle.deconvolve(np.pad(psf, 9), psf, 40)[16, 16] > 4 * psf.max()
    about = {"sensor": "sentinel2", "band_names": ["B3", 4, "nir"], "offset": 0}
    red, nir = COUNTS[1:] / 10_000
    assert_allclose(
        pellicle.index(COUNTS, **about), (nir - red) / (nir + red), atol=1e-6
    )
    ground = pellicle.reflectance(
        COUNTS, [4], rayleigh=True, sun_zenith=[[20, 40]], **about
    )
    assert 0.001 < abs(ground - red).mean() < 0.03
    assert pellicle.composite(COUNTS, gain=2, **about).shape == (23, 31, 4)
    assert_allclose(
        pellicle.temperature(COUNTS, 1, scale=0.1), COUNTS[0] / 10, rtol=1e-6
    )


def test_what_is_masked_takes_no_part_and_stays_masked():
    hole = np.hypot(X - 30, Y - 20) < 5
    spoilt = np.ma.array(np.where(hole, 1e9, WRAPPED), mask=hole)
    phase, labels = pellicle.unwrap_with_components(spoilt, mask=X > 2)
    assert_array_equal(phase.mask, hole | (X <= 2))
    assert (phase - TRUTH).ptp() < 1e-9 and not labels[hole].any() and labels.max() == 1
    counts = np.ma.array(np.where(hole, 60_000, 100).astype(np.uint16), mask=hole)
    assert_array_equal(pellicle.dprt(counts), pellicle.dprt(counts.filled(0)))
    with pytest.warns(pellicle.PellicleWarning, match="NaN") as warned:
        sharp = pellicle.deconvolve(counts, PSF, psf_as_is=True)
    assert warned[0].filename == __file__
    assert_array_equal(sharp.mask, hole)
    assert abs(sharp - 100).max() < 0.1
    assert_array_equal(pellicle.index(np.ma.stack([counts, counts]), (1, 2)).mask, hole)


def test_a_mask_is_kept_in_a_list_and_from_any_input():
    hole = np.hypot(X - 30, Y - 20) < 5
    band = np.ma.array(X + 1.0, mask=hole)
    dark = [0 * band, *np.zeros((3, *X.shape))]
    cameras = pellicle.Cameras(MIXED, 4 + 0 * MIXED, 9 + 0 * MIXED, dark)
    radar = pellicle.insar(np.ma.array(SPECKLE, mask=hole), SPECKLE, **STEPS)
    for result in [
        pellicle.index([band, X + 2.0], red=1, nir=2),
        pellicle.unwrap([WRAPPED, np.ma.array(WRAPPED, mask=hole)])[1],
        pellicle.unwrap(WRAPPED, band / 62),
        pellicle.oqm(cameras).phase,
        radar.coherence,
        radar.unwrapped,
    ]:
        assert_array_equal(result.mask, hole)


def test_channels_may_come_last():
    colours = np.moveaxis(COUNTS, 0, -1)
    sharp = pellicle.deconvolve(colours, PSF, axes="YXC", psf_as_is=True, memory="1G")
    alone = pellicle.deconvolve(COUNTS[1], PSF, psf_as_is=True)
    assert_array_equal(sharp[..., 1], alone)


@pytest.mark.parametrize(
    "kind, cause, job",
    [
        (ValueError, "period=360", lambda: pellicle.unwrap(np.degrees(WRAPPED))),
        (ValueError, "none of auto", lambda: pellicle.unwrap(WRAPPED, backend="tpu")),
        (ValueError, "no option `look`", lambda: pellicle.unwrap(WRAPPED, look=2)),
        (
            ValueError,
            "cannot use `iterations`",
            lambda: pellicle.deconvolve(X, PSF, -1),
        ),
        (ValueError, "not an image", lambda: pellicle.dprt([1, 2, 3])),
        (ValueError, "not an image", lambda: pellicle.unwrap(np.zeros((0, 4)))),
        (ValueError, "mask", lambda: pellicle.unwrap(WRAPPED, mask=X.T > 0)),
        (TypeError, "no image", lambda: pellicle.dprt([["a"]])),
        (ValueError, "coherence, of shape", lambda: pellicle.unwrap(WRAPPED, 0.5)),
        (
            ValueError,
            "end in YX",
            lambda: pellicle.deconvolve(COUNTS, COUNTS, axes="YXZ"),
        ),
        (
            ValueError,
            "coherence is",
            lambda: pellicle.unwrap(WRAPPED, np.ma.masked_less(X.T / 62, 0.5)),
        ),
        (ValueError, "looks is nan", lambda: pellicle.unwrap(WRAPPED, looks=np.nan)),
        (
            ValueError,
            "coregister=False",
            lambda: pellicle.insar(SPECKLE, SPECKLE[::-1]),
        ),
        (FileNotFoundError, "none.tif", lambda: pellicle.index("none.tif")),
        (
            RuntimeError,
            "GPU|driver",
            lambda: pellicle.dprt(X, backend="cuda", device=99),
        ),
    ],
)
def test_faults_are_ordinary_exceptions(kind, cause, job):
    with pytest.raises(kind, match=cause):
        job()


def test_a_contiguous_input_is_not_copied():
    scene = np.ones((8, 1000, 1000), np.uint16)
    arrays = [scene, np.asfortranarray(scene)]
    tracemalloc.start()
    for array in arrays:
        pellicle.index(array, (1, 2))
    assert tracemalloc.get_traced_memory()[1] < 1e5
    tracemalloc.stop()


@pytest.mark.parametrize(
    "job",
    [
        lambda: pellicle.deconvolve(np.ones((700, 700)), PSF, 100_000, psf_as_is=True),
        lambda: pellicle.unwrap(np.angle(SPECKLE), method="arm", sweeps=10**9),
    ],
)
def test_other_threads_run_and_ctrl_c_ends_a_job(job):
    # The timer's thread could send nothing if the GIL were held.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        job()
        time.sleep(60)
    assert pellicle.dprt(COUNTS).shape == (3, 32, 31)


def test_a_call_waits_for_no_other():
    script = f"""
import threading, time, numpy as np, pellicle
endless = np.ones((300, 300)), np.ones((3, 3)), 100_000
for _ in range({os.cpu_count()}):
    threading.Thread(target=pellicle.deconvolve, args=endless, kwargs={{"psf_as_is": True}}, daemon=True).start()
time.sleep(0.5)
pellicle.dprt(np.eye(5))
assert threading.active_count() > {os.cpu_count()}
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def several_jobs(_):
    jobs = [JOBS[name] for name in ["unwrap", "deconvolve", "index"]]
    return [job(array).sum() for job, array in jobs]


def test_threads_and_forked_processes_may_all_call():
    expected = several_jobs(0)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(several_jobs, range(8))) == [expected] * 8
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(several_jobs, range(2)).get(60) == [expected] * 2


def test_the_wheel_has_the_command_its_cores_and_its_viewer():
    assert ROOT / "crates" not in Path(pellicle.__file__).parents
    np.save("image.npy", COUNTS[0, :7, :7])
    report = json.loads(
        command(
            "dprt", "forward", "image.npy", "--backend", "rtl", "-o", "r.npy", "--json"
        )
    )
    assert report["simulator"] == "verilator"
    on_a_core = pellicle.dprt(COUNTS[0, :7, :7], backend="rtl", core={"rows": 7})
    assert_array_equal(on_a_core, np.load("r.npy"))
    core = pellicle.generate_core("dprt", "ours", n=7, rows=2)
    command("hdl", "generate", "dprt", "--n", "7", "--rows", "2", "-o", "theirs")
    assert core.files[0].read_text() == Path("theirs/dprt.v").read_text()
    assert command("--version").split()[1] == pellicle.__version__
    with subprocess.Popen(
        ["pellicle", "view", "image.npy", "--json"], stdout=subprocess.PIPE
    ) as viewer:
        url = json.loads(viewer.stdout.readline())["url"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        script = opener.open(url + "viewport.js").read()
        viewer.send_signal(signal.SIGINT)
    assert b"class Viewport" in script and viewer.returncode == 0


def test_the_manual_s_examples_run_and_their_types_check():
    page = (ROOT / "docs/python.md").read_text()
    Path("examples.py").write_text(
        "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    )
    subprocess.run([sys.executable, "examples.py"], check=True)
    subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "examples.py"], check=True
    )
