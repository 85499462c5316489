"""Measures how near the methods come to known truths. docs/results.md has the results.

usage: accuracy.py [PART...] [--methods A,B] [--seed N]

Needs build/bin/propense, the data sets in PROPENSE_DATA, and the fixed labelings in `grid` beside
that folder.
"""

import argparse
import csv
import json
import math
import os
import random
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/propense"
GRID_SETS = "adult banknote breast_cancer credit_a diabetes heart_c htru2 spambase vote wdbc"
OTHER_SETS = "bank_marketing digits occupancy wine wine_quality yeast"
SURVEYS = "nhanes_diabetes nhanes_diabetes_2011_2018 nhanes_kidney"
NATURAL_SETS = (
    "nhanes_hypertension nhanes_anaemia nhanes_overweight nhanes_hearing kepler_planets "
    "bird_detection docred_relations security_bugs"
)
ACCESS_TO_CARE = ["insured", "usual_care_place"]
LABELINGS = [
    {"use": "constant", "c": 0.3},
    {"use": "logistic_bias", "g": 0.7},
    "product",
    "arbitrary",
    "scaled",
]
METRICS = ["accuracy", "prior_error", "propensity_mae"]

Logit = Callable[[list[float]], float]

# The logit of the class, in eight standard normal columns.
SHAPES: dict[str, Logit] = {
    "saddle": lambda x: 8 * x[0] * x[1],
    "ring": lambda x: 6 * (math.hypot(x[0], x[1]) - 1.3),
    "waves": lambda x: 6 * (math.sin(2 * x[0]) - x[1]),
    "checks": lambda x: 12 * math.sin(2 * x[0]) * math.sin(2 * x[1]),
    "shell": lambda x: 2 * (sum(value**2 for value in x[:5]) - 6),
    "rules": lambda x: 5 if (x[0] > 0.5 and x[1] < 0) or (x[2] > 1 and x[3] > -0.5) else -5,
}


@dataclass
class Bench:
    folder: Path
    methods: list[str]
    seed: int

    def propense(self, *words: object) -> str:
        command = [str(word) for word in (PROGRAM, *words, "--seed", self.seed)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    def fit(self, file: Path, *words: str) -> str:
        return self.propense("fit", file, "--truth", "y", "--no-report", "--json", *words)

    def compare(self, files: Iterable[Path], **settings: object) -> None:
        """Prints each method's means over the files and labelings."""
        data = {"file": [str(file) for file in files], "truth": "y"}
        experiment = {"data": data, "methods": self.methods, **settings}
        out = Path(tempfile.mkdtemp(dir=self.folder))
        (out / "run.yaml").write_text(json.dumps({"version": 1, "experiment": experiment}))
        self.propense("run", out / "run.yaml", "--out", out)
        values = defaultdict(list)
        with (out / "results.csv").open(newline="") as stream:
            for row in csv.DictReader(stream):
                values[row["method"], row["metric"]].append(float(row["value"]))
        print(f"{'':12} problems", *METRICS)
        for method in self.methods:
            means = [f"{fmean(values[method, name] or [math.nan]):10.4f}" for name in METRICS]
            print(f"{method:12} {len(values[method, 'accuracy']):6}", *means)


def data_sets(names: str) -> list[Path]:
    return [Path(os.environ["PROPENSE_DATA"], f"{name}.csv").resolve() for name in names.split()]


def draw_rows(logit: Logit, count: int, draw: random.Random) -> list[list[float]]:
    """Eight columns, then the class."""
    rows = [[draw.gauss(0, 1) for _ in range(8)] for _ in range(count)]
    return [[*x, int(draw.random() < (1 + math.tanh(logit(x) / 2)) / 2)] for x in rows]


def save(file: Path, rows: list[list[float]], last_columns: str) -> Path:
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([[*"abcdefgh", *last_columns], *rows])
    return file


def grid(bench: Bench) -> None:
    files = data_sets(GRID_SETS)
    bench.compare(files, labels={"file": str(files[0].parents[1] / "grid/{data}.csv")})


def relabeled(bench: Bench) -> None:
    bench.compare(data_sets(GRID_SETS), labels=LABELINGS, repeats=2, max_rows=5000)


def other(bench: Bench) -> None:
    bench.compare(data_sets(OTHER_SETS), labels=LABELINGS, repeats=2, max_rows=5000)


def shapes(bench: Bench) -> None:
    draw = random.Random(bench.seed)
    files = [
        save(bench.folder / f"{name}.csv", draw_rows(logit, 3000, draw), "y")
        for name, logit in SHAPES.items()
    ]
    bench.compare(files, labels=LABELINGS, repeats=2)


def surveys(bench: Bench) -> None:
    print("prevalence, true prevalence, AUC for hidden positives")
    for file in data_sets(SURVEYS):
        with file.open() as stream:
            columns = next(csv.reader(stream))
        rest = [name for name in columns if name not in ("id", "diagnosed", "y", *ACCESS_TO_CARE)]
        roles = (
            f"--class-features {','.join(rest)} --propensity-features {','.join(ACCESS_TO_CARE)}"
        )
        runs = {method: f"--method {method}" for method in bench.methods}
        for name, words in (runs | {"auto, roles": f"--method auto {roles}"}).items():
            fit = json.loads(bench.fit(file, "--label", "diagnosed", "--id", "id", *words.split()))
            truth = fit["truth"]
            figures = fit["prevalence"]["estimate"], truth["prevalence"], truth["hidden_auc"]
            print(f"{file.stem:26} {name:12}", *(f"{figure:.4f}" for figure in figures))


def natural(bench: Bench) -> None:
    """The AUC for hidden positives on the eleven tables whose labels came from real processes."""
    surveys = data_sets(SURVEYS)
    others = [surveys[0].parents[1] / f"natural/{name}.csv" for name in NATURAL_SETS.split()]
    areas = defaultdict(list)
    for file in surveys + others:
        with file.open() as stream:
            columns = next(csv.reader(stream))
        words = ["--label", "s" if "s" in columns else "diagnosed", "--top", "0"]
        for name in {"id", "survey_weight", "stratum", "psu"}.intersection(columns):
            words += ["--ignore", name]
        for method in bench.methods:
            fit = json.loads(bench.fit(file, *words, "--method", method))
            areas[method].append(fit["truth"]["hidden_auc"])
            figures = areas[method][-1], fit["prevalence"]["estimate"], fit["truth"]["prevalence"]
            print(f"{file.stem:26} {method:12}", *(f"{figure:.4f}" for figure in figures))
    for method, values in areas.items():
        print(f"{'mean':26} {method:12} {fmean(values):.4f}")


def coverage(bench: Bench) -> None:
    """Of estimate +- 1.96 standard errors, in 100 samples labeled with a constant 0.4."""
    settings: dict[str, tuple[Logit, int]] = {
        "steep": (lambda x: 4 * x[0] - 2 * x[1] - 1, 2000),
        "steep, small": (lambda x: 4 * x[0] - 2 * x[1] - 1, 500),
        "gentle": (lambda x: 1.5 * x[0] - x[1] - 0.5, 2000),
        "ring": (SHAPES["ring"], 2000),
    }
    draw = random.Random(bench.seed)
    print("coverage, mean error")
    for name, (logit, count) in settings.items():
        truth = fmean(row[-1] for row in draw_rows(logit, 200_000, draw))
        trials = defaultdict(list)
        for _ in range(100):
            rows = draw_rows(logit, count, draw)
            labeled = [[*row, row[-1] * (draw.random() < 0.4)] for row in rows]
            file = save(bench.folder / "sample.csv", labeled, "ys")
            for method in {"plateau", "auto"}.intersection(bench.methods):
                fit = json.loads(bench.fit(file, "--label", "s", "--method", method))
                error = fit["prevalence"]["estimate"] - truth
                reach = 1.96 * fit["components"]["propensity"]["prevalence_standard_error"]
                trials[method].append((abs(error) <= reach, error))
        for method, results in sorted(trials.items()):
            print(f"{name:14} {method:8}", *(f"{fmean(column):7.3f}" for column in zip(*results)))


def main() -> None:
    every = (grid, surveys, natural, relabeled, other, shapes, coverage)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description="Measure the methods against known truths.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--methods", default="naive,elkan_noto,two_models,plateau,auto")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if "PROPENSE_DATA" not in os.environ:
        parser.error("set PROPENSE_DATA to the folder of the data sets")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.methods.split(","), options.seed)
        for name in options.parts or parts:
            print(f"\n{name}", flush=True)
            parts[name](bench)


if __name__ == "__main__":
    main()
