"""`pellicle network` against the truth, against GAMMA's cycles, and with MintPy.

PELLICLE_NETWORK may name a folder of PyRate's GeoTIFFs, such as its `cropA` of Mexico City.
"""

import json
import os
import re
import sys
from pathlib import Path

import h5py
import networks
import numpy as np
import pytest
import rasterio
from command import peak_bytes, pellicle, run
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine

FOLDER = os.environ.get("PELLICLE_NETWORK")
FOLDER = FOLDER and Path(FOLDER).resolve()
# The method's constants were chosen on seeds below this.
SEED = 1000
needs_real = pytest.mark.skipif(not FOLDER, reason="PELLICLE_NETWORK is not set")


def mintpy(program, *arguments):
    run(sys.executable, "-m", f"mintpy.cli.{program}", *map(str, arguments))


def mintpys_results(stack):
    """The displacement and the velocity, with MintPy's default weights."""
    mintpy("ifgram_inversion", stack)
    mintpy("timeseries2velocity", "timeseries.h5")
    with h5py.File("timeseries.h5") as series, h5py.File("velocity.h5") as velocity:
        return series["timeseries"][:], velocity["velocity"][:]


def read(path):
    with rasterio.open(path) as file:
        return file.read().squeeze()


@pytest.mark.parametrize("scene", networks.SCENES)
def test_the_network_has_fewer_wrong_cycles_than_its_pairs_alone(scene):
    joint, alone = [], []
    for seed in range(SEED, SEED + 4):
        stack, folder = networks.make(scene, 192, seed), Path(str(seed))
        networks.write(stack, folder)
        networks.unwrap(stack, folder)
        score = networks.score(stack, networks.read(stack, folder / "out"))
        assert score["congruence"] < 1e-4
        assert networks.wrong_within_labels(stack, folder / "out") < 1e-3
        joint.append(score["wrong_good"])
        alone.append(
            networks.score(stack, networks.unwrap_alone(stack, folder))["wrong_good"]
        )
    shares = {"bowl": 0.2, "forest": 0.2, "islands": 1, "wet": 1, "storm": 1}
    assert np.mean(joint) <= max(shares.get(scene, 0.5) * np.mean(alone), 1e-3)


@pytest.mark.parametrize(
    ("scene", "most_withheld"),
    [("bowl", 0), ("forest", 0), ("faint", 1e-4), ("winter", 0.1), ("storm", 0.2)],
)
def test_the_time_series_leaves_out_what_would_be_a_guess(scene, most_withheld):
    for seed in range(SEED, SEED + 2):
        stack, folder = networks.make(scene, 192, seed), Path(str(seed))
        networks.write(stack, folder)
        networks.unwrap(stack, folder)
        score = networks.score_series(stack, folder / "out")
        assert score["wrong"] < 2e-3 and score["withheld"] <= most_withheld


def test_mintpy_inverts_the_stack_as_it_is():
    stack = networks.make("bowl", 96, SEED, dates=7)
    place = {"crs": "EPSG:4326", "transform": Affine(0.001, 0, -99.2, 0, -0.001, 19.4)}
    for k, (first, second) in enumerate(stack.pairs):
        name, sign = stack.name(k), 1
        if second - first == 2:
            name, sign = "_".join(name.split("_")[::-1]), -1
        for suffix, image in [
            ("int", sign * stack.wrapped[k]),
            ("cor", stack.coherence[k]),
        ]:
            with rasterio.open(
                f"{name}.{suffix}.tif",
                "w",
                "GTiff",
                96,
                96,
                1,
                dtype="float32",
                **place,
            ) as file:
                file.write(image, 1)
    inputs = [*Path().glob("*.int.tif"), "--coherence", "{pair}.cor.tif", "--looks", 8]
    said = pellicle("network", *inputs, "--wavelength", 0.0555, "-o", "out", "--json")
    row, column = json.loads(said)["reference_point"]

    series, velocity = mintpys_results("out/ifgramStack.h5")
    assert_allclose(read("out/displacement.tif"), series, atol=2e-3)
    assert_allclose(read("out/velocity.tif"), velocity, atol=5e-3)
    assert velocity[row, column] == 0 and np.ptp(velocity) > 0.5
    with h5py.File("out/ifgramStack.h5") as file:
        assert file["dropIfgram"].dtype == bool
        assert float(file.attrs["X_FIRST"]) == -99.2
        assert float(file.attrs["REF_LAT"]) == pytest.approx(19.4 - 0.001 * (row + 0.5))
        labels = read(f"out/{stack.name(0)}.conncomp.tif")
        assert_array_equal(file["connectComponent"][0], labels)
    with rasterio.open("out/displacement.tif") as file:
        assert (file.crs, file.transform) == (
            rasterio.CRS.from_epsg(4326),
            place["transform"],
        )
        assert (
            file.descriptions == tuple(map(str, stack.dates)) and file.units[-1] == "m"
        )

    # MintPy's other steps change the file in place.
    mintpy("reference_point", "out/ifgramStack.h5", "-y", 9, "-x", 8)
    mintpy("modify_network", "out/ifgramStack.h5", "--max-tbase", 30, "--noaux")
    with h5py.File("out/ifgramStack.h5") as file:
        assert (file.attrs["REF_Y"], file["dropIfgram"][:].sum()) == ("9", 11)


def test_pairs_that_do_not_fit_the_memory_are_unwrapped_in_pieces():
    stack, folder = networks.make("winter", 1024, SEED, dates=7), Path("pairs")
    networks.write(stack, folder)
    networks.unwrap(stack, folder)
    inputs = [
        *folder.glob("*.int.tif"),
        "--coherence",
        "{dir}/{pair}.cor.tif",
        "--looks",
        8,
    ]
    peak, _ = peak_bytes("network", *inputs, "--memory", "64M", "-o", "small")
    assert peak < 64 << 20
    whole, pieces = (
        networks.score(stack, networks.read(stack, one))
        for one in (folder / "out", Path("small"))
    )
    assert pieces["wrong_good"] <= whole["wrong_good"] + 1e-3


def unwrap_real(change=lambda pair, phase: None, *more):
    """Wraps the real pairs again, after `change` has edited them, and unwraps them. Returns GAMMA's phase by pair."""
    originals = {}
    for path in sorted(FOLDER.glob("*_eqa_unw.tif")):
        with rasterio.open(path) as file:
            phase, profile, tags = file.read(1), file.profile, file.tags()
        pair = "-".join(re.findall(r"\d{8}", path.name))
        originals[pair.replace("-", "_")] = np.where(phase == 0, np.nan, phase)
        change(pair, phase)
        with rasterio.open(f"{pair}.int.tif", "w", **profile) as file:
            file.write(np.angle(np.exp(1j * phase)).astype("f4"), 1)
            file.update_tags(**tags)
    coherence = FOLDER / "cropA_{pair}_VV_8rlks_flat_eqa_cc.tif"
    inputs = [*Path().glob("*.int.tif"), "--coherence", coherence, "--looks", 8]
    pellicle("network", *inputs, *more, "-o", "out")
    return originals


@needs_real
def test_a_real_network_gets_gammas_cycles_and_mintpys_velocity():
    originals = unwrap_real()
    cycles = [
        (read(f"out/{pair}.unw.tif") - own) / (2 * np.pi)
        for pair, own in originals.items()
    ]
    same = np.concatenate(
        [abs(own - np.nanmedian(own))[~np.isnan(own)] < 0.5 for own in cycles]
    )

    everywhere = ~np.isnan(list(originals.values())).any(0)

    def millimetres_from_mintpy():
        theirs = mintpys_results("out/ifgramStack.h5")[1]
        difference = 1e3 * abs(read("out/velocity.tif") - theirs)[everywhere]
        return np.percentile(difference, [50, 99, 100])

    on_our_pairs = millimetres_from_mintpy()
    with h5py.File("out/ifgramStack.h5", "r+") as file:
        file["unwrapPhase"][:] = list(originals.values())
    for stale in Path().glob("*.h5"):
        stale.unlink()
    on_gammas = millimetres_from_mintpy()
    print(
        f"{100 * same.mean():.3f}% on GAMMA's cycles; mm a year from MintPy:",
        f"{on_our_pairs} on our pairs, {on_gammas} on GAMMA's",
    )
    assert same.mean() >= 0.998 and on_our_pairs[2] < 2 and on_gammas[1] < 2


@needs_real
@pytest.mark.parametrize("reference", ["30,20", "30,80"])
def test_a_river_through_a_real_network_is_crossed_from_either_bank(reference):
    def flood(pair, phase):
        phase[:, 48:52] = 0

    unwrap_real(lambda pair, phase: None, "--reference-point", reference)
    whole = read("out/displacement.tif")
    unwrap_real(flood, "--reference-point", reference)
    whole[:, :, 48:52] = np.nan
    is_same = abs(read("out/displacement.tif") - whole) < 0.005
    assert is_same[~np.isnan(whole)].mean() > 0.995


@needs_real
def test_a_date_of_noise_moves_no_other_pair_of_a_real_network():
    rng, date = np.random.default_rng(SEED), "20180412"

    def snow(pair, phase):
        if date in pair:
            phase[phase != 0] = rng.uniform(-np.pi, np.pi, np.count_nonzero(phase))

    moved = 0
    originals = unwrap_real(snow)
    for pair in (pair for pair in originals if date not in pair):
        cycles = (read(f"out/{pair}.unw.tif") - originals[pair]) / (2 * np.pi)
        moved += np.sum(abs(cycles - np.nanmedian(cycles)) > 0.5)
    assert any(date in pair for pair in originals) and moved < 20
