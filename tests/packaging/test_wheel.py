import sys
import sysconfig
import zipfile

from conftest import check_main_job, run

# Nothing is downloaded: the build tools and the dependencies are those of this interpreter.
OFFLINE = "--quiet --no-index --no-deps --no-build-isolation --no-cache-dir"
BUILD = "--config-settings build-dir=build"
COMPILERS = {"CC": "cc", "CXX": "c++"}

FIT = """
import sys, numpy as np, propense
assert propense.__file__.startswith(sys.prefix)
table = np.loadtxt("sample/example.csv", delimiter=",", skiprows=1)
scores = propense.PUClassifier().fit(table[:, :2], table[:, 2]).predict_proba(table[:, :2])[:, 1]
expected = np.genfromtxt("out/scores.csv", delimiter=",", names=True)["p_positive"]
np.testing.assert_allclose(scores, expected, atol=1e-7)
"""


def check_installation(requirement, folder):
    run(f"'{sys.executable}' -m venv --without-pip venv", folder)
    home = folder / "venv"
    next(home.glob("lib/*/site-packages")).joinpath("tools.pth").write_text(
        sysconfig.get_path("purelib")
    )
    run(
        f"python -m pip install {OFFLINE} {BUILD} '{requirement}'",
        folder,
        home / "bin",
        **COMPILERS,
    )
    check_main_job(home / "bin", home, folder)
    run('python -c "$FIT"', folder, home / "bin", FIT=FIT)


def test_the_main_job_runs_from_the_wheel(repository, tmp_path):
    run(
        f"""git clone -q '{repository}' source
        '{sys.executable}' -m pip wheel {OFFLINE} {BUILD} ./source
        rm -rf source""",
        tmp_path,
        **COMPILERS,
    )
    (wheel,) = tmp_path.glob("propense-*-py3-none-linux_*.whl")
    assert "propense/py.typed" in zipfile.ZipFile(wheel).namelist()
    check_installation(wheel, tmp_path)


def test_the_main_job_runs_from_a_git_url(repository, tmp_path):
    check_installation(f"git+file://{repository}", tmp_path)
