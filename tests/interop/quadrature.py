"""A simulated quadrature microscope, and its processing in NumPy, SciPy and scikit-image."""

from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from skimage.restoration import unwrap_phase

GAINS = (1.0, 1.2, 0.98, 1.1)
# Degrees, scale, x and y.
MISALIGNMENTS = (
    (0, 1, 0, 0),
    (0.3, 1.002, 1.4, -2.3),
    (-0.5, 0.997, -3.1, 0.6),
    (0.1, 1, 0.5, 2.5),
)


def alignment(degrees, scale, x, y):
    c, s = scale * np.cos(np.radians(degrees)), scale * np.sin(np.radians(degrees))
    return np.array([[c, -s], [s, c]]), np.array([x, y], float)


ALIGNMENTS = [alignment(*numbers) for numbers in MISALIGNMENTS]


def embryo(x, y, shape, frame=0):
    """Two cells that move, under a path that drifts by 0.9 radians a frame."""
    size = min(shape)

    def cell(across, down, radius):
        distance = np.hypot(x - across * shape[1] - frame, y - down * shape[0]) / (
            radius * size
        )
        return 0.5 * radius * size * np.maximum(1 - distance**2, 0) ** 2

    return cell(0.4, 0.5, 0.3) + cell(0.62, 0.45, 0.2) + 0.9 * frame


def spots(x, y):
    random = np.random.default_rng(9)
    waves = random.normal(size=(40, 2)) * np.geomspace(0.03, 0.4, 40)[:, None]
    return 2000 + 200 * sum(np.cos(u * x + v * y + 99 * u) for u, v in waves) / 2


def record(folder, shape, frames=1, alignments=ALIGNMENTS, light=1.0, given=True):
    """Writes the images and the TOML, with shot noise; gives the TOML and the true phase."""
    random, folder, tables = np.random.default_rng(1), Path(folder), []
    rows, columns = np.mgrid[: shape[0], : shape[1]]
    for n, ((matrix, offset), gain) in enumerate(zip(alignments, GAINS, strict=True)):
        x, y = np.tensordot(matrix, [columns, rows], 1) + offset[:, None, None]
        response = (
            gain * random.normal(1, 0.03, shape) * (1 - 0.05 * n * columns / shape[1])
        )
        dark = 90 + 10 * n + random.normal(0, 5, shape)
        signal = light * 3000 * (1 + 0.3 * np.cos(x / 31) * np.sin(y / 23))
        reference = 5000 * (1 + 0.1 * np.sin(columns / 5 + n))
        phase = np.array([embryo(x, y, shape, frame) for frame in range(frames)])
        mixed = (
            signal
            + reference
            + 2 * np.sqrt(signal * reference) * np.cos(phase - n * np.pi / 2)
        )
        images = {
            "mixed": mixed.squeeze(),
            "signal": signal,
            "reference": reference,
            "dark": 0 * signal,
        }
        lines = (
            [f"matrix = {matrix.tolist()}", f"offset = {offset.tolist()}"]
            if given
            else []
        )
        for kind, photons in (
            images if given else images | {"target": spots(x, y)}
        ).items():
            counts = dark + response * random.poisson(photons)
            tifffile.imwrite(
                folder / f"{kind}{n}.tif",
                np.rint(counts).astype("u2"),
                photometric="minisblack",
            )
            lines.append(f'{kind} = "{kind}{n}.tif"')
        tables.append("\n".join(["[[camera]]", *lines, ""]))
    (folder / "acquisition.toml").write_text("".join(tables))
    truth = np.array([embryo(columns, rows, shape, frame) for frame in range(frames)])
    return folder / "acquisition.toml", truth.squeeze()


class ScipyPipeline:
    """All that does not change between frames is done once, and its interpolation is only linear."""

    def __init__(self, folder):
        kinds = ("mixed", "signal", "reference", "dark")
        self.mixed, s, r, d = (
            np.array(
                [tifffile.imread(Path(folder) / f"{kind}{n}.tif") for n in range(4)],
                "f4",
            )
            for kind in kinds
        )
        gains = (s - d).mean(axis=(1, 2), keepdims=True)
        self.level, self.scale = s + r - d, np.sqrt(gains.mean() / gains / (r - d))
        # From the common (row, column) to each camera's.
        inverses = [np.linalg.inv(matrix) for matrix, _ in ALIGNMENTS]
        self.maps = [
            (inverse[::-1, ::-1], (-inverse @ offset)[::-1])
            for inverse, (_, offset) in zip(inverses, ALIGNMENTS, strict=True)
        ]

    def phase(self, frame):
        terms = (self.mixed[:, frame] - self.level) * self.scale
        a, b, c, d = (
            ndimage.affine_transform(term, *map_, order=1, cval=np.nan, prefilter=False)
            for term, map_ in zip(terms, self.maps, strict=True)
        )
        wrapped = np.arctan2(b - d, a - c)
        return unwrap_phase(
            np.ma.array(np.nan_to_num(wrapped), mask=np.isnan(wrapped))
        ).filled(np.nan)


def error(phase, truth):
    """The root mean square, less one whole number of cycles for the entire series."""
    errors = (phase - truth)[~np.isnan(phase)]
    return float(
        np.sqrt(
            np.mean(
                (errors - 2 * np.pi * np.rint(np.median(errors) / (2 * np.pi))) ** 2
            )
        )
    )
