"""Write the tables of the speed benchmark. Usage: speed_tables.py NAME FILE"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

COLUMNS = 50


def labels(random: np.random.Generator, class_score: Any, label_score: Any) -> Any:
    """Draw s from the double logistic model."""
    return (random.random(len(class_score)) < expit(class_score) * expit(label_score)).astype(int)


def write_dense(file: Path, rows: int) -> None:
    """Normal features, each correlated 0.5 with its neighbour, with five significant digits."""
    random = np.random.default_rng(1)
    beta = random.normal(size=COLUMNS) * 0.4
    gamma = random.normal(size=COLUMNS) * 0.1
    mixing = np.linalg.cholesky(0.5 ** np.abs(np.subtract.outer(range(COLUMNS), range(COLUMNS))))
    with file.open("wb") as out:
        for first in range(0, rows, 100_000):
            x = (random.normal(size=(min(100_000, rows - first), COLUMNS)) @ mixing.T).round(4)
            frame = pl.DataFrame(x, schema=[f"x{j}" for j in range(COLUMNS)])
            frame = frame.with_columns(s=labels(random, x @ beta - 0.5, x @ gamma))
            frame.write_csv(out, include_header=first == 0)


def write_sparse(file: Path, rows: int = 200_000, columns: int = 100_000) -> None:
    """LIBSVM rows of 50 entries, one in each fiftieth of the columns, the early ones commonest."""
    random = np.random.default_rng(2)
    band = columns // 50
    indices = (random.random((rows, 50)) ** 3 * band).astype(int) + band * np.arange(50)
    indices[0, -1] = columns - 1
    values = random.uniform(0.5, 1.5, indices.shape).round(3)
    beta, gamma = random.normal(size=(2, columns)) * [[0.4], [0.1]]
    s = labels(random, (beta[indices] * values).sum(1), (gamma[indices] * values).sum(1))
    with file.open("w") as out:
        for label, row, entries in zip(s, indices + 1, values):
            print(label, *(f"{j}:{v}" for j, v in zip(row.tolist(), entries.tolist())), file=out)


def write_adult(file: Path, part: str) -> None:
    """Adult in a fixed random order, the older positives labeled more often."""
    folders = os.environ["PROPENSE_DATA"].split(":")
    source = next(path for f in folders if (path := Path(f) / "adult.csv").exists())
    random = np.random.default_rng(3)
    frame = pl.read_csv(source)
    frame = frame[random.permutation(len(frame))]
    propensity = expit((frame["age"].to_numpy() - 45) / 15)
    frame = frame.with_columns(s=frame["y"] * (random.random(len(frame)) < propensity)).drop("y")
    {"all": frame, "train": frame[:2000], "test": frame[-10_000:]}[part].write_csv(file)


def main(name: str, file: Path) -> None:
    kind, _, detail = name.partition("-")
    unfinished = file.with_suffix(".part")
    if kind == "dense":
        write_dense(unfinished, int(detail))
    elif kind == "adult":
        write_adult(unfinished, detail)
    else:
        write_sparse(unfinished)
    unfinished.rename(file)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
