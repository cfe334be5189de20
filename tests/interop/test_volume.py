"""Volumes against the truth and scikit-image, and NIfTI against nibabel.

PELLICLE_MRI may name the folder `test/data` of ROMEO.jl.
"""

import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import volumes
from command import pellicle
from numpy.testing import assert_allclose, assert_array_equal
from scenes import wrap
from skimage.restoration import unwrap_phase

FOLDER = os.environ.get("PELLICLE_MRI")
FOLDER = FOLDER and Path(FOLDER).resolve()
# The method's constants were chosen on seeds below this.
SEED = 1000
OBLIQUE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.3, -0.2, 0.1) * [-0.7, 0.8, 2.5], [90, -120, -70]
)


def by_scikit_image(volume):
    return volumes.score(
        volume, unwrap_phase(np.ma.array(volume.wrapped, mask=~volume.mask)).data
    )["wrong"]


@pytest.mark.parametrize("scene", volumes.SCENES)
def test_fewer_voxels_are_wrong_than_in_scikit_image(scene):
    volume = volumes.make(scene, 96, SEED)
    limit = by_scikit_image(volume) / (2 if scene == "noisy" else 1)
    for layers in [
        (volume.magnitude, volume.mask),
        (None, volume.mask),
        (volume.magnitude,),
        (),
    ]:
        score = volumes.score(volume, volumes.unwrap(volume.wrapped, *layers)[0])
        assert score["wrong"] <= limit and score["congruence"] < 1e-4
    result, _ = volumes.unwrap(volume.wrapped, volume.magnitude, None, "--auto-mask")
    assert (
        np.isnan(result[volume.mask]).mean() < 0.01 and np.isnan(result).mean() > 0.55
    )


def test_three_echoes_halve_the_errors_and_give_the_field():
    echoes, times = volumes.echoes("7T", 96, SEED)
    phase, magnitude, truth = (
        np.array([getattr(echo, name) for echo in echoes])
        for name in ("wrapped", "magnitude", "truth")
    )
    mask, options = (
        echoes[0].mask,
        ["--echo-times", ",".join(map(str, times)), "--field-map", "b0.nii"],
    )
    for given in (mask, None):
        result, _ = volumes.unwrap(phase, magnitude, given, *options)
        assert (
            volumes.score(echoes[2], result[2])["wrong"]
            < by_scikit_image(echoes[2]) / 2
        )
        hertz = (truth[1] - truth[0]) / (2e-3 * np.pi * times[0])
        assert np.percentile(abs(volumes.load("b0.nii") - hertz)[mask], 99) < 3


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", ["in.nii", "IN.NII.GZ"])
def test_values_and_geometry_are_kept(kind, order, name):
    x, y, z = np.mgrid[:9, :12, :7]
    truth = 0.9 * x - 0.4 * y + 1.1 * z - 4
    image = kind(wrap(truth), None, kind.header_class(endianness=order))
    image.set_data_dtype("i2")
    image.set_qform(OBLIQUE, "scanner")
    image.set_sform(np.diag([2, 2, 2, 1]) @ OBLIQUE, "mni")
    image.header.set_xyzt_units("mm", "msec")
    image.header.set_dim_info(1, 0, 2)
    image.header.extensions.append(
        nibabel.nifti1.Nifti1Extension("comment", b"an extension")
    )
    nibabel.save(image, name)
    pellicle("unwrap", name, "-o", "out.nii.gz")
    result = nibabel.load("out.nii.gz")
    assert_allclose(result.get_fdata(), truth, atol=1e-3)
    for form in ("get_qform", "get_sform"):
        (matrix, code), (own, own_code) = (
            getattr(one, form)(coded=True) for one in (image, result)
        )
        assert_allclose(own, matrix, atol=1e-4)
        assert own_code == code
    for field in ("get_xyzt_units", "get_dim_info"):
        assert getattr(result.header, field)() == getattr(image.header, field)()


def test_a_mask_in_another_orientation_is_refused():
    image = nibabel.Nifti1Image(np.ones((8, 8, 8), "u1"), None)
    image.set_qform(OBLIQUE, "scanner")
    nibabel.save(image, "same.nii")
    nibabel.save(image.slicer[::-1], "flipped.nii")
    command = [
        "unwrap",
        volumes.save("in.nii", np.zeros((8, 8, 8), "f4"), OBLIQUE),
        "-o",
        "out.nii",
        "--mask",
    ]
    pellicle(*command, "same.nii")
    done = subprocess.run(
        [os.environ["PELLICLE"], *command, "flipped.nii"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "orientation" in done.stderr


@pytest.mark.skipif(not FOLDER, reason="PELLICLE_MRI is not set")
def test_real_phase_has_the_cycles_of_scikit_image():
    for name in ("small", "small2"):
        pellicle(
            "unwrap",
            FOLDER / name / "Phase.nii",
            "--magnitude",
            FOLDER / name / "Mag.nii",
            "-o",
            "out.nii",
        )
        stored = nibabel.load(FOLDER / name / "Phase.nii").dataobj.get_unscaled().T
        results = volumes.load("out.nii").reshape(-1, *stored.shape[-3:])
        for phase, result in zip(stored.reshape(results.shape), results, strict=True):
            cycles = (result - unwrap_phase(phase.astype(float))) / (2 * np.pi)
            other = np.mean(abs(cycles - np.median(cycles)) > 0.01)
            print(f"{name}: {100 * other:.3f}% on another cycle")
            assert other < 0.005
    pellicle("unwrap", FOLDER / "small/phase_with_nan.nii", "-o", "out.nii")
    assert_array_equal(
        *(
            np.isnan(volumes.load(path))
            for path in ("out.nii", FOLDER / "small/phase_with_nan.nii")
        )
    )
