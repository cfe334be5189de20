"""Unwrapping beside SNAPHU and whirlwind; PELLICLE_INTERFEROGRAMS names a folder of real data."""

import os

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


@pytest.mark.parametrize("kind", scenes.SCENES)
def test_no_more_wrong_than_either_peer(kind):
    def median(unwrap):
        drawn = (scenes.make(kind, 256, seed) for seed in SEEDS)
        return np.median(
            [
                scenes.wrong_share(unwrap(one).phase, scenes.ideal(one), one.mask)
                for one in drawn
            ]
        )

    assert median(ours) <= min(median(by_whirlwind), median(by_snaphu))


@needs_data
@pytest.mark.parametrize("with_coherence", [True, False])
@pytest.mark.parametrize(
    ("name", "most"),
    {
        "mexico": 0.1,
        "longs": 3.1,
        "isola": 6.3,
        "iceland": 0.5,
        "sivrice": 0.5,
        "lens": 0.5,
    }.items(),
)
def test_real_data(name, most, with_coherence):
    scene, scored, _ = real_scenes.load(FOLDER, name)
    result = ours(scene if with_coherence else scene._replace(coherence=None))
    assert 100 * scenes.wrong_share(result.phase, scene.truth, scored) <= most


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
