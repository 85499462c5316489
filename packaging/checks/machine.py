"""The places where a package is tried."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "dist"
RELEASE = ROOT / "tests/release/1"
GLIBC = """ld-linux* libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 librt.so.1 libpthread.so.0
    libresolv.so.2 libutil.so.1"""
CXX_RUNTIME = "libstdc++.so.6 libgcc_s.so.1"
LOADER = "/lib64/ld-linux-x86-64.so.2"


def run(*words: str | Path, folder: Path | None = None, env: dict[str, str] | None = None) -> str:
    result = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


@dataclass
class Machine:
    """A user's, on which all that is installed, and all work, is below `home`."""

    home: Path
    programs: Path
    prefix: Path  # of the library and the plugins
    launcher: list[str] = field(default_factory=list)

    def _command(self, words: tuple[str | Path, ...]) -> list[str | Path]:
        return ["env", "-i", f"PATH={self.programs}", f"HOME={self.home}", *self.launcher, *words]

    def run(self, *words: str | Path) -> str:
        return run(*self._command(words), folder=self.home)

    @contextmanager
    def serving(self, *words: str | Path) -> Iterator[str]:
        """Gives the first line that the program prints, and ends it as Ctrl-C would."""
        # A job in the background ignores Ctrl-C, and so would its children.
        command = ["env", "--default-signal=INT", *self._command(words)]
        with subprocess.Popen(
            command, cwd=self.home, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as server:
            assert server.stdout is not None
            try:
                yield server.stdout.readline().strip()
            finally:
                os.killpg(server.pid, signal.SIGINT)
                server.communicate(timeout=60)


def minimal_root(home: Path, system: Path, *folders: Path) -> list[str]:
    """The words that run a program where there is nothing but the folders and a few libraries.

    These come from the conda environment `system`: glibc, and the C++ runtime if it has one.
    """
    bwrap = [run("which", "bwrap").strip(), "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    trial = subprocess.run([*bwrap, "--ro-bind", "/", "/", "true"], capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"NOT CHECKED, as this machine cannot change root: {trial.stderr.strip()}")

    patterns = [f"*/sysroot/lib64/{name}" for name in GLIBC.split()]
    patterns += [f"lib/{name}" for name in CXX_RUNTIME.split()]
    for file in (file for pattern in patterns for file in system.glob(pattern)):
        bwrap += ["--ro-bind", str(file), f"/lib64/{file.name}"]
    for folder in (RELEASE, DIST, *folders):
        bwrap += ["--ro-bind", str(folder), str(folder)]
    return [*bwrap, "--bind", str(home), str(home)]


def given(variable: str) -> Path:
    return Path(os.environ[f"PROPENSE_{variable}"])
