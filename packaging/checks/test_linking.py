"""What a package takes from the system, and what can be built against it."""

import os
import re
import shutil
import sys

import pytest
from machine import DIST, LOADER, RELEASE, ROOT, run

COMPILED_IN = ["armadillo", "chart.js", "cli11", "cpp-httplib", "fast_float", "icu"]
COMPILED_IN += ["libboost-headers", "mustache", "nlohmann_json"]


@pytest.mark.parametrize("machine", ["archive", "wheel"], indirect=True)
def test_every_library_is_its_own_or_the_system_s(machine):
    files = [machine.prefix / "bin/propense", *machine.prefix.glob("lib/*.so*")]
    files += machine.prefix.glob("lib/propense/*/*")
    found = set()
    for file in files:
        found |= set(re.findall(r"=> (.*) \(0x", machine.run(LOADER, "--list", file)))
    assert any("openblas" in path for path in found)
    assert [path for path in found if not path.startswith((f"{machine.prefix}/", "/lib64/"))] == []


def test_the_wheel_keeps_to_its_own_libraries_beside_numpy_s(wheel):
    script = """import propense, scipy.linalg, sklearn.ensemble
propense.catalogue()
print(open("/proc/self/maps").read())"""
    mapped = set(re.findall(r" (/.*)", wheel.run("python", "-c", script)))
    for name in ("openblas", "gfortran", "gomp", "z"):
        copies = {path for path in mapped if re.search(rf"/lib{name}p?[-.]", path)}
        assert {path.startswith(f"{wheel.prefix}/") for path in copies} == {True, False}, copies


def test_auditwheel_confirms_the_tag_of_the_wheel():
    (file,) = DIST.glob("propense-*.whl")
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", file).split())
    assert f'consistent with the following platform tag: "{file.stem.split("-")[-1]}"' in verdict


def test_the_licences_of_what_is_compiled_in_are_there(machine):
    for name in COMPILED_IN:
        assert list(machine.prefix.glob(f"share/doc/propense/licences/{name}/LICENSE*")), name


def test_a_plugin_builds_against_the_archive(unpacked, tmp_path):
    shutil.copytree(ROOT / "plugins/propensity/pg", tmp_path / "pg")
    run("cmake", "-S", "pg", "-B", "build", f"-DCMAKE_PREFIX_PATH={unpacked}", folder=tmp_path)
    run("cmake", "--build", "build", folder=tmp_path)
    output = run(unpacked / "bin/propense", "plugins", "check", tmp_path / "build/pg.so")
    assert "pg (propensity)" in output


def test_the_released_client_builds_against_the_archive(unpacked, tmp_path):
    """It catches the library's exceptions, with the system's C++ runtime."""
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        project(client CXX)
        find_package(propense REQUIRED)
        add_executable(client "{RELEASE}/client.cpp")
        target_compile_options(client PRIVATE -include "{RELEASE.parent}/upgrade.hpp")
        target_link_libraries(client PRIVATE propense::propense)"""
    )
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={unpacked}", folder=tmp_path)
    run("cmake", "--build", "build", folder=tmp_path)
    run(tmp_path / "build/client", RELEASE, folder=tmp_path)


def test_the_r_package_installs_against_the_archive_and_does_its_job(unpacked, tmp_path):
    (package,) = DIST.glob("propense_*.tar.gz")
    env = os.environ | {"PROPENSE_HOME": str(unpacked), "R_LIBS": str(tmp_path)}
    run("R", "CMD", "INSTALL", package, folder=tmp_path, env=env)
    assert (tmp_path / "propense/doc/survey.html").exists()
    run("Rscript", ROOT / "tests/r/job.R", ROOT, folder=tmp_path, env=env)
    on_screen = f"""testthat::test_dir("{ROOT}/hosts/r/tests/testthat", filter = "screen",
        package = "propense", load_package = "installed")"""
    run("Rscript", "-e", on_screen, folder=tmp_path, env=env)
