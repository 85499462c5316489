"""Record what the current build promises, in tests/release/N. Usage: freeze_release.py N

The folder's plugin.cpp and client.cpp are not generated: they use all that the release exposes.
Nor are its pickle, which needs the Python package, and its filled-in sheet.
"""

from __future__ import annotations

import json
import math
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DATA = "data: {file: ../train.csv, label: s, id: id, truth: y, ignore: checked}"
EXPERIMENT = """\
version: 1
experiment:
  data: [{name: artificial, sampler: {use: artif, rows: 200, columns: 3}}]
  labels: [{use: constant, c: [0.4, 0.6]}]
  methods: [naive, joint]
  test_fraction: 0.25
  repeats: 2
"""


def propense(*arguments: str | Path) -> str:
    command = [BUILD / "bin" / "propense", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_tables(folder: Path) -> None:
    """Numbers with gaps, a date and a category; and the numbers again as LIBSVM."""
    draw = random.Random(1)
    for name, rows in (("train", 90), ("new", 8)):
        lines, sparse = ["id,age,dose,seen,region,s,y,checked"], []
        for row in range(rows):
            age, dose, region = draw.gauss(0, 1), draw.gauss(0, 1), draw.randrange(3)
            y = int(draw.random() < 1 / (1 + math.exp(-3 * age - dose)))
            s = int(y and draw.random() < 0.8 - 0.2 * region)
            checked = "" if s or row % 2 else ("no", "yes")[y]
            dose_cell = f"{dose:.2f}" if row % 7 else ""
            seen = f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
            lines.append(f"{row:03},{age:.2f},{dose_cell},{seen},{'ABC'[region]},{s},{y},{checked}")
            sparse.append(f"{s} 1:{age:.2f} 2:{dose:.2f} {3 + region}:1")
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
        (folder / f"{name}.svm").write_text("\n".join(sparse) + "\n")


def pipelines(catalogue: dict[str, Any]) -> dict[str, str]:
    """One for each preset, posterior and generator, and for each other kind of stored state."""
    found = {preset["name"]: f"{DATA}\nmethod: {preset['name']}" for preset in catalogue["methods"]}
    for component in catalogue["components"]:
        name = component["name"]
        if component["kind"] == "posterior":
            found[name] = f"{DATA}\nlearner: {{use: naive, model: {name}}}"
        elif component["kind"] == "labeler":
            data = "data: {file: ../train.csv, id: id, truth: y, ignore: [s, checked]}"
            found[name] = f"{data}\nlabels: {name}\nmethod: naive"
    roles = "class_features: [age, dose], propensity_features: [region], ignore: checked"
    return found | {
        "inducing": f"{DATA}\nlearner: {{use: naive, model: {{use: gp, inducing: 9}}}}",
        "roles": f"{DATA.replace('ignore: checked', roles)}\nmethod: sar_em",
        "verified": f"{DATA.replace('ignore', 'verified')}\nmethod: joint",
        "sparse": "data: {file: ../train.svm, label: s}\nmethod: naive",
    }


def write_models(folder: Path, catalogue: dict[str, Any]) -> None:
    for name, text in pipelines(catalogue).items():
        pipeline = folder / "pipelines" / f"{name}.yaml"
        pipeline.write_text(f"version: 1\nreport: false\n{text}\n")
        model = folder / "models" / f"{name}.propense"
        with tempfile.TemporaryDirectory() as out:
            propense("run", pipeline, "--out", out, "--quiet")
            shutil.copy(Path(out) / "model.propense", model)
            # The resolved form spells out every parameter of the release.
            resolved = (Path(out) / "pipeline.yaml").read_text()
        pipeline.write_text(resolved.replace(f"{pipeline.parent}/", ""))
        for part, rows in (("predictions", "new"), ("training_scores", "train")):
            table = folder / f"{rows}.{'svm' if name == 'sparse' else 'csv'}"
            (folder / part / f"{name}.csv").write_text(propense("predict", model, table))


def commands(words: tuple[str, ...] = ()) -> list[str]:
    """A line for each command: its words, a colon, and its flags."""
    page = propense(*words, "--help")
    below = re.findall(r"^  ([a-z]+)  ", page.partition("Subcommands:")[2], re.MULTILINE)
    flags = re.findall(r"^  (--[a-z-]+)", page, re.MULTILINE)
    deeper = [line for word in below for line in commands((*words, word))]
    return [f"{' '.join(words)}: {' '.join(flags)}", *deeper]


def main(folder: Path) -> None:
    for part in ("pipelines", "models", "predictions", "training_scores"):
        (folder / part).mkdir(parents=True)
    for headers in ("core/include", "hosts/library/include"):
        shutil.copytree(ROOT / headers, folder / "include", dirs_exist_ok=True)
    write_tables(folder)
    write_models(folder, json.loads(propense("plugins", "list", "--json")))
    (folder / "commands.txt").write_text("\n".join(commands()) + "\n")

    library = BUILD / "lib" / "libpropense.so"
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    (folder / "symbols.txt").write_text("".join(re.findall(r" T (_ZNK?8propense\w+\n)", table)))

    (folder / "experiment.yaml").write_text(EXPERIMENT)
    with tempfile.TemporaryDirectory() as out:
        propense("run", folder / "experiment.yaml", "--out", out, "--quiet")
        pages = shutil.ignore_patterns("*.html", "*.md", "*.tex", "*.yaml")
        shutil.copytree(out, folder / "experiment", ignore=pages)


if __name__ == "__main__":
    main(ROOT / "tests" / "release" / str(int(sys.argv[1])))
