"""Cuts Propense out of a conda environment, with the libraries that it needs."""

import os
import re
import shutil
from pathlib import Path

import elf
from licences import copy_licence, owners

LIBRARIES = Path("lib/propense/libraries")
LICENCES = Path("share/doc/propense/licences")
GLIBC = re.compile(r"ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so\.\d")
CXX_RUNTIME = {"libstdc++.so.6", "libgcc_s.so.1"}


def copy_own_files(environment: Path, prefix: Path) -> None:
    for file, package in owners(environment).items():
        name = file.relative_to(environment)
        if package.name == "propense" and "site-packages" not in name.parts:
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, prefix / name, follow_symlinks=False)


def private_name(library: str) -> str:
    return library.replace(".so", "-propense.so", 1)


def add_libraries(environment: Path, prefix: Path, *, for_python: bool) -> None:
    """Copies in all that the prefix links, and points its binaries there.

    Python loads other packages' libraries into the same process. So there ours take names of their
    own, and the C++ runtime, of which a process can have only one, is the system's.
    """
    owner = owners(environment)
    (prefix / LIBRARIES).mkdir()
    binaries = elf.binaries(prefix)
    own = {file.name for file in binaries}
    names: dict[str, str] = {}
    for file in binaries:  # which grows
        for library in elf.needed(file):
            is_of_system = GLIBC.fullmatch(library) or (for_python and library in CXX_RUNTIME)
            if is_of_system or library in own or library in names:
                continue
            names[library] = private_name(library) if for_python else library
            source = (environment / "lib" / library).resolve(strict=True)
            package = owner[source]
            copy = prefix / LIBRARIES / names[library]
            shutil.copy(package.unpacked / source.relative_to(environment), copy)
            copy_licence(package, prefix / LICENCES)
            binaries.append(copy)

    for file in binaries:
        if for_python:
            elf.accept_gcc_11(file)
            elf.keep_statics_apart(file)
            rename_libraries(file, names)
        folders = [os.path.relpath(prefix / folder, file.parent) for folder in ("lib", LIBRARIES)]
        # Given RPATH, the loader does not let LD_LIBRARY_PATH put other builds in place of ours.
        elf.patchelf(file, "--force-rpath", "--set-rpath", "$ORIGIN/" + ":$ORIGIN/".join(folders))


def rename_libraries(file: Path, names: dict[str, str]) -> None:
    if file.name in names.values():
        elf.patchelf(file, "--set-soname", file.name)
    for library in set(elf.needed(file)) & set(names):
        elf.patchelf(file, "--replace-needed", library, names[library])
