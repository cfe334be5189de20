"""scikit-image's own tests of `unwrap_phase`, with ours in its place. Its wheels have no tests, so they are Debian's."""

import subprocess
import sys

PLUGIN = """
import pellicle.compat, skimage.restoration
skimage.restoration.unwrap_phase = pellicle.compat.unwrap_phase
"""


def test_the_suite_passes(tmp_path):
    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("apt-get", "download", "python3-skimage")
    run("dpkg", "-x", next(tmp_path.glob("*.deb")), "package")
    tests = next(tmp_path.rglob("test_unwrap.py")).read_text()
    # Debian 12 has a version from before the argument was renamed.
    (tmp_path / "test_unwrap.py").write_text(tests.replace("seed=", "rng="))
    (tmp_path / "conftest.py").write_text(PLUGIN)
    said = run(sys.executable, "-m", "pytest", "-q", "test_unwrap.py")
    assert int(said.rsplit(" passed", 1)[0].split()[-1]) >= 10
