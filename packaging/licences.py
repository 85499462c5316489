"""Copies the licences of the conda packages whose code we hand on.

As a program, `licences.py PREFIX FOLDER` does so for the headers that its input names.
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

# GCC's libraries carry only their exception to these.
GNU_TEXTS = [Path("/usr/share/common-licenses", name) for name in ("GPL-3", "LGPL-2.1")]
PUBLIC_DOMAIN = "blessing"  # SPDX's name for the terms of SQLite, which has no licence to copy


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    unpacked: Path  # as it was published, before any path of this machine was written into it


def owners(prefix: Path) -> dict[Path, Package]:
    """The package of each file in a conda environment."""
    found: dict[Path, Package] = {}
    for file in prefix.glob("conda-meta/*.json"):
        record = json.loads(file.read_text())
        unpacked = Path(record["extracted_package_dir"])
        package = Package(record["name"], record["version"], record.get("license", ""), unpacked)
        found |= {prefix / name: package for name in record["files"]}
    return found


def copy_licence(package: Package, folder: Path) -> None:
    places = [package.unpacked / parent / "licenses" for parent in ("info", "share")]
    places = [place for place in places if any(path.is_file() for path in place.rglob("*"))]
    if not places and package.licence != PUBLIC_DOMAIN:
        raise SystemExit(f"{package.name} has no licence text in {package.unpacked}")
    target = folder / package.name
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for place in places:
        shutil.copytree(place, target, dirs_exist_ok=True)
    if "GCC-exception" in package.licence:
        for text in GNU_TEXTS:
            shutil.copy(text, target)
    about = json.loads((package.unpacked / "info/about.json").read_text())
    (target / "ORIGIN").write_text(
        f"{package.name} {package.version}, as built by conda-forge\n"
        f"Licence: {package.licence}\n"
        f"Source: {about.get('dev_url') or about['home']}\n"
    )


def main() -> None:
    prefix, folder = map(Path, sys.argv[1:])
    owner = owners(prefix.resolve())
    headers = {Path(line).resolve() for line in set(map(str.strip, sys.stdin)) if line[:1] == "/"}
    packages = {owner[header] for header in headers if header.is_relative_to(prefix.resolve())}
    if not packages:
        raise SystemExit(f"the input names no header in {prefix}")
    for package in packages:
        copy_licence(package, folder)


if __name__ == "__main__":
    main()
