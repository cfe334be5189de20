"""Seeded networks of interferograms with known truth, and a scorer.

The pairs are multilooked from one simulated image a date, so their triangles close only up to noise, as real ones do.
"""

import json
from datetime import date, timedelta
from typing import NamedTuple

import h5py
import numpy as np
import tifffile
from command import pellicle
from scenes import _box, _fractal, wrap

SCENES = (
    "bowl",
    "winter",
    "forest",
    "islands",
    "quake",
    "seasons",
    "freeze",
    "faint",
    "creep",
    "wet",
    "storm",
)
DATES, NEIGHBOURS, LOOKS = 16, 3, 8


class Stack(NamedTuple):
    dates: list
    pairs: list  # (earlier, later), as places in dates
    truth: np.ndarray  # (pairs, rows, columns), radians: later less earlier
    wrapped: np.ndarray
    coherence: np.ndarray
    mask: np.ndarray  # (rows, columns), True = valid
    looks: int

    def name(self, k):
        return "_".join(self.dates[i].strftime("%Y%m%d") for i in self.pairs[k])


def observe(rng, history, lasting, days, keeps, mask, pairs=None, looks=LOOKS):
    """A network from each date's phase. `lasting` is the share of a pixel's power that never decorrelates,
    the rest fades by 1/e in `days`, and `keeps[t]` is how much of either survives on date t."""
    n, shape = len(history), mask.shape
    pairs = pairs or [
        (i, j) for i in range(n) for j in range(i + 1, min(i + NEIGHBOURS + 1, n))
    ]

    def noise():
        return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)).astype(
            "c8"
        )

    cross, power, memory = (
        np.zeros((len(pairs), *shape), "c8"),
        np.zeros((n, *shape), "f4"),
        np.exp(-12 / days),
    )
    for _ in range(looks):
        steady, fading, images = noise(), noise(), []
        for t in range(n):
            fading = memory * fading + np.sqrt(1 - memory**2) * noise()
            ground = np.sqrt(lasting) * steady + np.sqrt(1 - lasting) * fading
            images.append(np.sqrt(keeps[t]) * ground + np.sqrt(1 - keeps[t]) * noise())
            power[t] += abs(images[t]) ** 2
        for k, (i, j) in enumerate(pairs):
            cross[k] += images[j] * images[i].conj()
    truth = np.array([history[j] - history[i] for i, j in pairs])
    coherence = np.array(
        [
            abs(_box(cross[k], 1)) / np.sqrt(_box(power[i], 1) * _box(power[j], 1))
            for k, (i, j) in enumerate(pairs)
        ]
    )
    dates = [date(2023, 9, 1) + timedelta(12 * t) for t in range(n)]
    return Stack(
        dates,
        pairs,
        truth,
        wrap(truth + np.angle(cross)).astype("f4"),
        (coherence * mask).astype("f4"),
        mask,
        looks,
    )


def make(name, n=256, seed=0, dates=DATES):
    rng = np.random.default_rng([seed, 100 + SCENES.index(name)])
    y, x = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j]
    scale, mask = n / 256, np.ones((n, n), bool)
    air = [3 * scale * _fractal(rng, n, 1.9) for _ in range(dates)]
    rate = 4 * scale * _fractal(rng, n, 2.6)
    lasting, days = np.clip(0.45 + 0.2 * _fractal(rng, n, 1.5), 0.02, 0.9), 30
    keeps = [0.92] * dates
    if (
        name == "bowl"
    ):  # a mine: the short pairs are sampled well, and the long ones pass pi a pixel
        rate = rate + 55 * scale * np.exp(-((x - 0.2) ** 2 + (y + 0.1) ** 2) / 0.03)
    elif name in (
        "winter",
        "quake",
        "seasons",
        "freeze",
        "storm",
    ):  # snow covers a band of moving ground on four dates
        snow = abs(x + 0.2 * _fractal(rng, n, 2.4)) < 0.25
        rate = 4 * rate
        snowy = (
            (6, 7, 8, 9) if name == "freeze" else (5, 6, 10, 12)
        )  # no pair spans a freeze
        keeps = [
            np.where(snow, 0.01, 0.92) if t % DATES in snowy else 0.92
            for t in range(dates)
        ]
        if name == "quake":  # the ground also jumps once
            jump = 30 * scale * _fractal(rng, n, 2.6)
            air = [a + jump * (t >= 8) for t, a in enumerate(air)]
        elif name == "storm":  # the air is too rough to be continued across the snow
            air = [5 * a for a in air]
        elif name == "seasons":  # it also swells and shrinks
            swell = 25 * scale * _fractal(rng, n, 2.6)
            air = [
                a + swell * np.sin(2 * np.pi * 12 * t / 365) for t, a in enumerate(air)
            ]
    elif (
        name == "faint"
    ):  # a wide band where every pair is too noisy for a label, yet can be unwrapped
        keeps = [
            np.where(abs(x + 0.2 * _fractal(rng, n, 2.4)) < 0.35, 0.3, 0.92)
        ] * dates
        air = [2 * a for a in air]
    elif name == "creep":  # a fault slips steadily under a river
        mask = abs(y - 0.3 * x - 0.2) > 0.03
        rate = rate + rng.uniform(0.6, 1.5) * (y > 0.3 * x + 0.2)
    elif (
        name == "wet"
    ):  # rain spoils other patches on each date, and two thirds of each pair
        keeps = [np.where(_fractal(rng, n, 2) > 0.2, 0.01, 0.92) for _ in range(dates)]
    elif name == "forest":  # belts of trees that only the short pairs see across
        lasting, days = (
            np.where(abs(np.sin(4 * x + _fractal(rng, n, 2.4))) < 0.75, 0.0, lasting),
            12,
        )
        rate = 4 * rate
    elif name == "islands":  # straits part the land, and the air differs across them
        mask = (abs(x - 0.25 * np.sin(4 * y)) > 0.12) & (abs(y - 0.4) > 0.1)
        air = [2 * a for a in air]
    return observe(
        rng, [t * rate + air[t] for t in range(dates)], lasting, days, keeps, mask
    )


def score(stack, result):
    """Over valid pixels of all pairs, after removing one whole offset from each pair.

    wrong       fraction more than pi from truth + wrap(noise); NaN counts as wrong
    wrong_good  the same where the coherence is at least 0.5
    worst_pair  the largest `wrong_good` of one pair
    congruence  largest |wrap(result - wrapped)|
    """
    m = stack.mask
    got, truth, g = (
        np.asarray(a, float)[:, m] for a in (result, stack.truth, stack.wrapped)
    )
    good, error = stack.coherence[:, m] >= 0.5, got - truth - wrap(g - truth)
    offsets = [np.nanmedian(e[ok] if ok.any() else e) for e, ok in zip(error, good)]
    wrong = ~(abs(error - np.array(offsets)[:, None]) < np.pi)
    return {
        "wrong": float(wrong.mean()),
        "wrong_good": float(wrong[good].mean()),
        "worst_pair": float(
            max(w[ok].mean() for w, ok in zip(wrong, good) if ok.any())
        ),
        "congruence": float(np.nanmax(abs(wrap(got - g)))),
    }


def write(stack, folder):
    folder.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(folder / "mask.tif", stack.mask.astype("u1"))
    for k in range(len(stack.pairs)):
        tifffile.imwrite(
            folder / f"{stack.name(k)}.int.tif",
            np.exp(1j * stack.wrapped[k]).astype("c8"),
        )
        tifffile.imwrite(folder / f"{stack.name(k)}.cor.tif", stack.coherence[k])


def read(stack, folder):
    return np.array(
        [
            tifffile.imread(next(folder.glob(f"{stack.name(k)}*.unw.tif")))
            for k in range(len(stack.pairs))
        ]
    )


def unwrap(stack, folder, *more):
    """The report of `pellicle network` on the pairs in a folder, whose results go into `out` there."""
    inputs = [
        *sorted(folder.glob("*.int.tif")),
        "--mask",
        folder / "mask.tif",
        "--looks",
        stack.looks,
    ]
    return json.loads(
        pellicle(
            "network",
            *inputs,
            "--coherence",
            "{dir}/{pair}.cor.tif",
            "-o",
            folder / "out",
            "--json",
            *more,
        )
    )


def unwrap_alone(stack, folder):
    inputs = [
        *sorted(folder.glob("*.int.tif")),
        "--mask",
        folder / "mask.tif",
        "--looks",
        stack.looks,
    ]
    pellicle(
        "unwrap",
        *inputs,
        "--coherence",
        "{dir}/{pair}.cor.tif",
        "-o",
        folder / "alone" / "{pair}.unw.tif",
        "--restart",
    )
    return read(stack, folder / "alone")


def score_series(stack, folder):
    """Over the dates and pixels at which a pair of that date has a coherence of at least 0.5, the shares of the
    displacement that is withheld, and that is more than half a cycle from the truth. It must be in radians."""
    with h5py.File(folder / "ifgramStack.h5") as file:
        row, column = (int(file.attrs[key]) for key in ("REF_Y", "REF_X"))
    truth = np.zeros((len(stack.dates), *stack.mask.shape))
    good = np.zeros(truth.shape, bool)
    for k, (i, j) in enumerate(stack.pairs):
        truth[j] = truth[i] + stack.truth[k]
        good[[i, j]] |= stack.coherence[k] >= 0.5
    error = tifffile.imread(folder / "displacement.tif")
    if error.shape != truth.shape:
        error = np.moveaxis(error, -1, 0)
    error = error - (truth - truth[:, row, column, None, None])
    # Noise on the first date is in all the others.
    known = np.ma.masked_where(~good | np.isnan(error), error)
    error -= np.ma.median(known, 0).filled(0)
    return {
        "withheld": float(np.isnan(error[good]).mean()),
        "wrong": float((abs(error[good]) > np.pi).mean()),
    }


def wrong_within_labels(stack, folder):
    """The share of the labelled pixels that are not on the commonest cycle of their component."""
    cycles = np.rint(
        (read(stack, folder) - stack.truth - wrap(stack.wrapped - stack.truth))
        / (2 * np.pi)
    )
    wrong = labelled = 0
    for k, own in enumerate(cycles):
        labels = tifffile.imread(folder / f"{stack.name(k)}.conncomp.tif")
        for label in range(1, labels.max() + 1):
            counts = np.unique(own[labels == label], return_counts=True)[1]
            wrong, labelled = (
                wrong + counts.sum() - counts.max(),
                labelled + counts.sum(),
            )
    return wrong / labelled
