"""Reads and edits the dynamic linking of programs and libraries."""

import struct
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile

WEAK, UNIQUE = 2, 10  # bindings of a symbol
WAIT = "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"


def binaries(folder: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as stream:
            return stream.read(4) == b"\x7fELF"

    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(filter(is_binary, files))


def patchelf(file: Path, *options: str) -> str:
    return subprocess.check_output(["patchelf", *options, file], text=True)


def needed(file: Path) -> list[str]:
    return patchelf(file, "--print-needed").split()


def keep_statics_apart(file: Path) -> None:
    """Makes a library's unique symbols weak.

    The loader merges unique symbols across a whole process, whatever the libraries are called. Our
    XGBoost would share its static objects with any other release that Python has imported.
    """
    with file.open("r+b") as stream:
        table = ELFFile(stream).get_section_by_name(".dynsym")
        symbols = bytearray(table.data())
        for info in range(4, len(symbols), table["sh_entsize"]):
            if symbols[info] >> 4 == UNIQUE:
                symbols[info] = WEAK << 4 | symbols[info] & 0xF
        stream.seek(table["sh_offset"])
        stream.write(symbols)


def accept_gcc_11(file: Path) -> None:
    """Asks libstdc++ for the older std::condition_variable::wait, which every release still has.

    It differs only under pthread_cancel. The newer one is all that keeps this code, and
    conda-forge's XGBoost, from running on Red Hat 9 and its like.
    """
    with file.open("r+b") as stream:
        elf = ELFFile(stream)
        needs = elf.get_section_by_name(".gnu.version_r")
        for need, versions in needs.iter_versions() if needs else ():
            if need.name == "libstdc++.so.6":
                by_name = {version.name: version for version in versions}
                break
        else:
            return
        if (newer := by_name.get("GLIBCXX_3.4.30")) is None:
            return
        table = elf.get_section_by_name(".gnu.version")
        users = [entry.name for entry in table.iter_symbols() if entry["ndx"] == newer["vna_other"]]
        if users != [WAIT] or (older := by_name.get("GLIBCXX_3.4.11")) is None:
            raise SystemExit(f"{file} needs the libstdc++ of GCC 12 for {users}")

        layout = struct.Struct("<IHHI")
        place = (newer["vna_flags"], newer["vna_other"])
        before = layout.pack(newer["vna_hash"], *place, newer["vna_name"])
        after = layout.pack(older["vna_hash"], *place, older["vna_name"])
        stream.seek(needs["sh_offset"] + needs.data().index(before))
        stream.write(after)
