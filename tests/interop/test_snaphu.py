"""`pellicle snaphu` beside the real SNAPHU, on each client's command line."""

import contextlib
import os
from pathlib import Path

import numpy as np
import pytest
import scenes
import snaphu_calls as calls
from real_scenes import COHERENT
from snaphu_calls import REAL, Call, ours, result, start, total_cost

SCENE = scenes.make("masked", 256, 3)
SHAPE = SCENE.mask.shape


def both(prepare):
    """Yields the call in its folder, after SNAPHU and then after the stand-in has run it."""
    for name, program in [("theirs", REAL), ("ours", ours())]:
        os.mkdir(name)
        with contextlib.chdir(name):
            call = prepare()
            done = start(program, call)
            assert done.returncode == 0, done.stderr
            assert "error" not in done.stderr.lower()
            yield call


def sizes():
    files = (path for path in Path().iterdir() if path.is_file())
    return {path.name: path.stat().st_size * (path.suffix != ".log") for path in files}


@pytest.mark.parametrize("client", calls.CLIENTS)
def test_a_client_gets_the_same_files_and_cycles(client):
    runs = [
        (sizes(), result(call, SHAPE), call.labels and np.fromfile(*call.labels), call)
        for call in both(lambda: client(SCENE, SHAPE[1]))
    ]
    (their_sizes, theirs, their_labels, call), (our_sizes, mine, labels, _) = runs
    assert our_sizes == their_sizes and np.isfinite(mine).all()
    np.testing.assert_allclose(mine[:-1], theirs[:-1], rtol=1e-6)
    assert abs(scenes.wrap(mine[-1] - theirs[-1])).max() < 1e-3
    coherent = SCENE.mask & (SCENE.coherence >= COHERENT)
    assert scenes.wrong_share(mine[-1], theirs[-1], coherent) < 0.005
    if call.labels:
        labels, their_labels = labels.reshape(SHAPE), their_labels.reshape(SHAPE)
        assert np.mean((labels > 0)[coherent] == (their_labels > 0)[coherent]) > 0.9
        assert not labels[~SCENE.mask].any()


@pytest.mark.parametrize(
    "options",
    ["", "--piece 11 21 60 90", "-e est", "-m mag", "-u", "-a amp", "-f edges"],
)
def test_a_clean_scene_gives_the_very_same_result(options):
    scene = scenes.make("clean", 128)
    truth = scene.truth * 2 + 2.5

    def prepare():
        magnitude = np.hypot(*np.indices(truth.shape)) + 1
        (magnitude * np.exp(1j * truth)).astype("c8").tofile("ifg")
        np.hstack([magnitude, truth + 40]).astype("f4").tofile("unw")
        np.hstack([magnitude, truth / 3 + 20]).astype("f4").tofile("est")
        magnitude.T[::-1].astype("f4").tofile("mag")
        np.dstack([magnitude, magnitude]).astype("f4").tofile("amp")
        Path("edges").write_text("EDGEMASKBOT 4\nEDGEMASKRIGHT 9")
        line = f"{'unw' if options == '-u' else 'ifg'} 128 -s {options}"
        return Call(line, "", "snaphu.out", 2)

    shape = (60, 90) if "piece" in options else truth.shape
    theirs, mine = (result(call, shape) for call in both(prepare))
    np.testing.assert_allclose(mine[0], theirs[0], rtol=1e-6)
    np.testing.assert_allclose(mine[1][mine[0] > 0], theirs[1][mine[0] > 0], atol=1e-3)


@pytest.mark.parametrize("share_unknown", [0, 0.03, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_the_costs_of_stamps_are_no_higher(seed, share_unknown):
    shape = (150, 170)
    runs = both(lambda: calls.stamps(shape, seed, share_unknown))
    (their_cost, theirs), (cost, mine) = (
        (total_cost(call), result(call, shape)) for call in runs
    )
    assert cost <= their_cost
    assert scenes.wrong_share(mine, theirs, np.ones(mine.shape, bool)) < 0.05


@pytest.mark.parametrize("mode", ["-t", "-d", "-s"])
def test_snaphu_s_own_costs_mean_the_same_to_both(mode):
    scene = scenes.make("masked", 160, 1)
    calls.interferogram(scene).tofile("ifg")
    scene.coherence.tofile("cor")
    scene.mask.tofile("mask")
    config = "INFILE ifg\nCORRFILE cor\nCORRFILEFORMAT FLOAT_DATA\nOUTFILEFORMAT FLOAT_DATA\n"
    call = Call(f"-f snaphu.conf {mode} -M mask 160", config, "snaphu.out")
    assert start(REAL, call, "--costoutfile", "costs").returncode == 0
    call = call._replace(arguments=f"{call.arguments} --costinfile costs")
    their_cost = total_cost(call)
    said = start(ours(), call).stdout
    assert f"Total solution cost: {total_cost(call):.0f}\n" in said
    assert total_cost(call) <= their_cost * (1 if mode == "-s" else 1.02)


def test_each_reads_the_other_s_log():
    call = calls.miaplpy(scenes.make("terrain", 64), 64)
    for writer, reader in [(REAL, ours()), (ours(), REAL)]:
        assert start(writer, call, "-l", "log").returncode == 0
        os.remove("out")
        done = start(reader, call._replace(arguments="-f log -l again"))
        assert done.returncode == 0 and os.path.exists("out"), done.stderr


@pytest.mark.parametrize(
    "line, config",
    [
        ("-h", ""),
        ("", ""),
        ("ifg", ""),
        ("ifg 63", ""),
        ("nothing 64", ""),
        ("ifg 64 -c nothing", ""),
        ("ifg 64 -M ifg", ""),
        ("ifg 64 -z", ""),
        ("ifg 64 -od", ""),
        ("ifg 64 64", ""),
        ("ifg 64 -f nothing", ""),
        ("ifg 64 -f snaphu.conf", "UNKNOWN 1"),
        ("ifg 64 -f snaphu.conf", "VERBOSE"),
        ("ifg 64 -f snaphu.conf", "VERBOSE maybe"),
        ("ifg 64 -f snaphu.conf", "NTILEROW 1.5"),
        (
            "ifg 64 -f snaphu.conf",
            "LINELENGTH 64\n% UNKNOWN 1\nVERBOSE y es\nSTATCOSTMODE DEFO",
        ),
        ("-f snaphu.conf ifg 64", "LINELENGTH 64"),
    ],
)
def test_the_exit_status_is_the_same(line, config):
    calls.interferogram(scenes.make("clean", 64)).tofile("ifg")
    call = Call(line, config, "")
    assert start(ours(), call).returncode == start(REAL, call).returncode
