"""Each package of dist/, installed as docs/install.md says. `./dev package` runs these checks."""

import os

import pytest
from machine import DIST, Machine, given, minimal_root, run


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """The archive, moved to a path with a space in it."""
    home = tmp_path_factory.mktemp("archive")
    (file,) = DIST.glob("propense-*.tar.gz")
    run("tar", "-xzf", file, folder=home)
    (folder,) = home.iterdir()
    return folder.rename(home / "my tools")


@pytest.fixture(scope="session")
def archive(unpacked):
    home = unpacked.parent
    return Machine(home, unpacked / "bin", unpacked, minimal_root(home, given("ARCHIVE_SYSTEM")))


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    python = given("WHEEL_PYTHON")
    prefix = home / "venv/lib/python3.11/site-packages/propense/_prefix"
    launcher = minimal_root(home, given("WHEEL_SYSTEM"), python)
    machine = Machine(home, home / "venv/bin", prefix, launcher)
    machine.run(
        python / "bin/python", "-m", "venv", "--system-site-packages", "--without-pip", "venv"
    )
    machine.run("python", "-m", "pip", "install", "--no-index", *DIST.glob("propense-*.whl"))
    return machine


@pytest.fixture(scope="session")
def conda(tmp_path_factory):
    home = tmp_path_factory.mktemp("conda")
    prefix = home / "env"
    channels = ["--override-channels", "-c", DIST / "conda", "-c", "conda-forge"]
    run(os.environ["PROPENSE_CONDA"], "create", "-y", "-q", "-p", prefix, *channels, "propense")
    return Machine(home, prefix / "bin", prefix)


@pytest.fixture(params=["archive", "wheel", "conda"])
def machine(request):
    return request.getfixturevalue(request.param)
