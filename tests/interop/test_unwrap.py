"""Unwrapping compared with SNAPHU and whirlwind; PELLICLE_INTERFEROGRAMS names a folder of real data."""

import os
from functools import partial

import least_squares
import numpy as np
import pytest
import real_scenes
import scenes
from unwrappers import by_snaphu, by_whirlwind, ours

FOLDER = os.environ.get("PELLICLE_INTERFEROGRAMS")
needs_data = pytest.mark.skipif(
    not FOLDER, reason="no folder of real interferograms was given"
)
SEEDS = range(2000, 2003)


def median_wrong_share(kind, side, unwrap):
    drawn = (scenes.make(kind, side, seed) for seed in SEEDS)
    return np.median(
        [
            scenes.wrong_share(unwrap(one).phase, scenes.ideal(one), one.mask)
            for one in drawn
        ]
    )


@pytest.mark.parametrize("kind", scenes.SCENES)
def test_no_more_wrong_than_snaphu_or_whirlwind(kind):
    median = partial(median_wrong_share, kind, 256)
    assert median(ours) <= min(median(by_whirlwind), median(by_snaphu))


@pytest.mark.parametrize("kind", ["terrain", "masked"])
def test_lp_has_at_most_twice_as_many_wrong_as_snaphu(kind):
    median = partial(median_wrong_share, kind, 512)
    assert median(lambda scene: ours(scene, "--method", "lp")) <= 2 * median(by_snaphu)


@pytest.mark.parametrize("shape", [(512, 512), (257, 401), (2, 499), (300, 3)])
@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_ls_is_scipy_s_dct_solve(shape, backend):
    g = scenes.make("hard", 512).wrapped[: shape[0], : shape[1]]
    problem = least_squares.Problem(g.astype("f8"))
    f = problem.poisson(problem.b)
    f += np.angle(np.exp(1j * (g - f)).mean())
    found = ours(
        scenes.Scene(None, g, None, None, 1), "--method", "ls", "--backend", backend
    ).phase
    # Only a pixel that lies half a cycle from f could go either way.
    decided = abs(scenes.wrap(g - f)) < np.pi - 1e-3
    assert np.ptp((found - f - scenes.wrap(g - f))[decided]) < 1e-4


@needs_data
@pytest.mark.parametrize("with_coherence", [True, False])
@pytest.mark.parametrize(
    ("name", "limit"),
    {
        "mexico": 0.1,
        "longs": 3.1,
        "isola": 6.3,
        "iceland": 0.5,
        "sivrice": 0.5,
        "lens": 0.5,
    }.items(),
)
def test_real_data(name, limit, with_coherence):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    result = ours(scene if with_coherence else scene._replace(coherence=None))
    assert 100 * scenes.wrong_share(result.phase, scene.truth, scored) <= limit


@needs_data
@pytest.mark.parametrize("name", ["iceland", "sivrice"])
def test_fill_needs_no_mask(name):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    result = ours(scene._replace(coherence=None, mask=None))
    assert scenes.wrong_share(result.phase, scene.truth, scored) <= 0.005


@needs_data
def test_labels_cover_what_snaphu_s_do():
    scene, _, labels = real_scenes.load(FOLDER, "iceland")
    assert (ours(scene, labelled=True).labels > 0).sum() >= 0.9 * (labels > 0).sum()


def realtime(scene):
    return ours(scene, "--method", "realtime")


@pytest.mark.parametrize("kind", ["clean", "peaks", "terrain", "masked", "hard"])
def test_realtime_has_no_more_wrong_than_whirlwind(kind):
    median = partial(median_wrong_share, kind, 256)
    assert median(realtime) <= median(by_whirlwind)


@pytest.mark.parametrize("seed", SEEDS)
def test_realtime_unwraps_cells_and_doubts_a_shear(seed):
    cells = scenes.cells(512, seed)
    assert (
        scenes.wrong_share(realtime(cells).phase, scenes.ideal(cells), cells.mask)
        < 0.02
    )
    assert realtime(scenes.make("shear", 512, seed)).is_doubtful


@needs_data
@pytest.mark.parametrize("name", ["lens", "hl60"])
def test_realtime_agrees_with_snaphu_on_holograms(name):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    phase = realtime(scene._replace(coherence=None)).phase
    assert scenes.wrong_share(phase, scenes.ideal(scene), scored) < 0.005
