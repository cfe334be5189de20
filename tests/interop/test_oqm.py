"""Quadrature microscopy compared with the truth, and with SciPy and scikit-image."""

import json

import numpy as np
import pytest
import quadrature
import tifffile
from command import pellicle


@pytest.mark.parametrize("method", ["relax", "lp", "ls"])
def test_a_series_follows_the_truth_and_scipy(method):
    acquisition, truth = quadrature.record(".", (480, 640), frames=9)
    pellicle("oqm", acquisition, "-o", "phase.tif", "--method", method)
    phase = tifffile.imread("phase.tif")
    assert np.isnan(phase).mean() < 0.04
    assert quadrature.error(phase, truth) < 0.025
    assert (
        quadrature.error(phase[8] - quadrature.ScipyPipeline(".").phase(8), 0) < 0.025
    )


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_target_gives_the_matrices(mirrored):
    alignments = list(quadrature.ALIGNMENTS)
    if mirrored:
        alignments[1] = (alignments[1][0] * [-1, 1], np.array([655.0, -12.0]))
        alignments[3] = quadrature.alignment(3, 1.02, 25, -40)
    acquisition, truth = quadrature.record(
        ".", (480, 640), alignments=alignments, given=False
    )
    report = json.loads(pellicle("oqm", acquisition, "-o", "phase.npy", "--json"))
    corners = np.array([[0, 639, 0, 639], [0, 0, 479, 479]])
    for found, (matrix, offset) in zip(report["cameras"], alignments, strict=True):
        misses = (found["matrix"] - matrix) @ corners + (found["offset"] - offset)[
            :, None
        ]
        assert abs(misses).max() < 0.05
    assert quadrature.error(np.load("phase.npy"), truth) < 0.025
