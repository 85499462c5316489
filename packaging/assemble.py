"""assemble.py archive|wheel ENVIRONMENT OUT makes a package of the Propense in an environment."""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from bundle import LICENCES, add_libraries, copy_own_files

ROOT = Path(__file__).resolve().parents[1]
WHEEL_TAG = f"manylinux_2_34_{platform.machine()}"


def make_archive(environment: Path, scratch: Path, out: Path) -> None:
    (record,) = environment.glob("conda-meta/propense-*.json")
    name = f"propense-{json.loads(record.read_text())['version']}-linux-{platform.machine()}"
    prefix = scratch / name
    copy_own_files(environment, prefix)
    add_libraries(environment, prefix, for_python=False)

    def unowned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        mode = 0o755 if entry.mode & 0o100 else 0o644
        return entry.replace(uid=0, gid=0, uname="", gname="", mode=mode, deep=False)

    with tarfile.open(out / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(prefix, name, filter=unowned)


def run_module(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *words], check=True)


def make_wheel(environment: Path, scratch: Path, out: Path) -> None:
    python_only = ["--no-deps", "--no-build-isolation", "--config-settings=wheel.cmake=false"]
    run_module("pip", "wheel", "--quiet", *python_only, "--wheel-dir", scratch, ROOT)
    content = scratch / "content"
    shutil.unpack_archive(next(scratch.glob("*.whl")), content, "zip")

    prefix = content / "propense/_prefix"
    copy_own_files(environment, prefix)
    # A wheel would hold a second copy in place of each link.
    for name in ("libpropense.so", "libpropense_web.so"):
        (prefix / "lib" / name).unlink()
    # Apache Arrow needs a later C++ runtime than the wheel may ask for.
    (prefix / "lib/propense/readers/parquet").unlink()
    add_libraries(environment, prefix, for_python=True)

    (information,) = content.glob("*.dist-info")
    shutil.copytree(prefix / LICENCES, information / "licenses", dirs_exist_ok=True)
    (information / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: propense\nRoot-Is-Purelib: false\n"
        f"Tag: py3-none-{WHEEL_TAG}\n"
    )
    run_module("wheel", "pack", "--dest-dir", out, content)


if __name__ == "__main__":
    kind, environment, out = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        make = {"archive": make_archive, "wheel": make_wheel}[kind]
        make(Path(environment).resolve(), Path(scratch), Path(out))
