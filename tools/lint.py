"""Run clang-tidy on every source in a build, in parallel, remembering what has passed.

A file is checked again only when it, a project header that it includes, its flags or the
configuration change. Usage: lint.py BUILD_DIR [FILE_OR_FOLDER ...]
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "propense" / "lint"
TIDY = "clang-tidy-16"
MOST_APART = 6
INCLUDE = re.compile(r'^\s*#\s*include\s+["<]([^">]+)[">]', re.MULTILINE)


def portable_flags(command: str) -> list[str]:
    """The flags that matter to clang: not g++'s precompiled header, outputs or optimisation."""
    words = shlex.split(command)
    flags: list[str] = []
    for previous, word in zip(words, words[1:]):
        if previous == "-isystem" or (previous == "-include" and "cmake_pch" not in word):
            flags += [previous, word]
        elif word.startswith(("-I", "-D", "-std=")):
            flags.append(word)
    return flags


def project_files(source: Path, flags: list[str]) -> set[Path]:
    """The source and the project's headers that it includes, directly or not."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith(f"-I{ROOT}")]
    pending = [source, *(Path(word) for flag, word in zip(flags, flags[1:]) if flag == "-include")]
    found = set(pending)
    while pending:
        file = pending.pop()
        for name in INCLUDE.findall(file.read_text()):
            candidates = (folder / name for folder in [file.parent, *folders])
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header not in found:
                found.add(header)
                pending.append(header)
    return found


def parts_of(file: Path) -> list[Path]:
    """The sources that a file of the build compiles together, or else the file itself."""
    if not file.name.endswith(".together.cpp"):
        return [file]
    return [(file.parent / name).resolve() for name in INCLUDE.findall(file.read_text())]


def sources_in(file: Path, build: Path) -> list[Path]:
    """The file, or if the build made it, those of ours that it compiles together.

    Parsing the libraries' headers is most of the work, so many files are checked as one.
    """
    parts = [part for part in parts_of(file) if not part.is_relative_to(build)]
    return [file] if len(parts) > MOST_APART else parts


def scope_module(version: bytes) -> Path:
    """own_code_only.cpp, compiled for this clang-tidy."""
    source = ROOT / "tools" / "own_code_only.cpp"
    module = CACHE / f"{hashlib.sha256(version + source.read_bytes()).hexdigest()}.so"
    if not module.exists():
        unfinished = module.with_suffix(f".{os.getpid()}")
        flags = ["-std=c++17", "-shared", "-fPIC", "-isystem", "/usr/lib/llvm-16/include"]
        subprocess.run(["g++", *flags, source, "-o", unfinished], check=True)
        unfinished.rename(module)
    return module


def check(source: Path, flags: list[str], settings: bytes, module: Path) -> bool:
    digest = hashlib.sha256(settings + " ".join(flags).replace(str(ROOT), "").encode())
    for file in sorted(project_files(source, flags)):
        digest.update(file.read_bytes())
    passed = CACHE / digest.hexdigest()
    if passed.exists():
        return True
    scope = [f"--load={module}", "--checks=propense-own-code-only"]
    if source.name.endswith(".together.cpp"):
        scope[1] += ",-bugprone-suspicious-include"
    command = [TIDY, "--quiet", *scope, str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    passed.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    wanted = [Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    sources = {
        source: portable_flags(entry["command"])
        for entry in json.loads((build / "compile_commands.json").read_text())
        for source in sources_in(Path(entry["file"]), build)
        if any(part.is_relative_to(path) for part in parts_of(source) for path in wanted)
    }
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    settings, module = (ROOT / ".clang-tidy").read_bytes() + version, scope_module(version)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: check(file, sources[file], settings, module), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
