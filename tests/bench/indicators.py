"""Compares plain and scaled indicators on the public data sets that have categories.

Half of the positives keep their label, a quarter of the rows are held out, and `naive` fits a
logistic model. Needs build/bin/propense, and the data sets in PROPENSE_DATA.
"""

import csv
import math
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/propense"
SETS = "adult bank_marketing credit_a heart_c vote wine_quality nhanes_diabetes nhanes_kidney"
LABEL_FREQUENCY = 0.5


def propense(folder: str, words: str) -> str:
    command = [str(PROGRAM), *words.split()]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def save(file: Path, rows: list[dict[str, str]]) -> None:
    with file.open("w", newline="") as stream:
        names = [name for name in rows[0] if name not in ("id", "diagnosed", "y")]
        writer = csv.DictWriter(stream, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def trial(rows: list[dict[str, str]], seed: int, scaled: bool) -> tuple[float, float]:
    """The held-out log loss on the labels, and the accuracy on the true classes."""
    draw = random.Random(seed)
    rows = [
        row | {"s": str(int(row["y"] == "1" and draw.random() < LABEL_FREQUENCY))} for row in rows
    ]
    draw.shuffle(rows)
    held_out = rows[: len(rows) // 4]
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "train.csv"), rows[len(held_out) :])
        save(Path(folder, "test.csv"), held_out)
        options = f"--label s --method naive --no-report --set data.scale_indicators={scaled}"
        propense(folder, f"fit train.csv {options}")
        scores = propense(folder, "predict propense-out/model.propense test.csv")
    chances = [float(row["p_positive"]) for row in csv.DictReader(scores.splitlines())]
    pairs = list(zip(chances, held_out, strict=True))
    return (
        fmean(-math.log(max(p if row["s"] == "1" else 1 - p, 1e-15)) for p, row in pairs),
        fmean((p / LABEL_FREQUENCY > 0.5) == (row["y"] == "1") for p, row in pairs),
    )


def main() -> None:
    print(f"{'':16} log loss, accuracy: plain, then scaled")
    table = []
    for name in SETS.split():
        with Path(os.environ["PROPENSE_DATA"], f"{name}.csv").open(newline="") as stream:
            rows = list(csv.DictReader(stream))
        seeds = range(20 if len(rows) < 2000 else 3)
        trials = [trial(rows, seed, False) + trial(rows, seed, True) for seed in seeds]
        table.append([fmean(column) for column in zip(*trials, strict=True)])
        print(f"{name:16}", *(f"{value:.4f}" for value in table[-1]))
    print(f"{'mean':16}", *(f"{fmean(column):.4f}" for column in zip(*table, strict=True)))


if __name__ == "__main__":
    main()
