"""The tables whose labels came from real processes, and the driver that their benchmarks share."""

import argparse
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from propense import PropenseWarning

DATA = Path(os.environ["PROPENSE_DATA"])
NATURAL = DATA.parent / "natural"
IN_DATA = ["nhanes_diabetes", "nhanes_diabetes_2011_2018", "nhanes_kidney"]
PROBLEMS = [
    *IN_DATA,
    "nhanes_hypertension",
    "nhanes_anaemia",
    "nhanes_overweight",
    "nhanes_hearing",
    "kepler_planets",
    "bird_detection",
    "docred_relations",
    "security_bugs",
]
NO_FEATURES = ["id", "s", "y", "survey_weight", "stratum", "psu"]


def read(name: str) -> pd.DataFrame:
    folder = DATA if name in IN_DATA else NATURAL
    return pd.read_csv(folder / f"{name}.csv").rename(columns={"diagnosed": "s"})


def features(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=NO_FEATURES, errors="ignore")


def covers(interval: list[float], truth: float) -> bool:
    return interval[0] - 1e-9 <= truth <= interval[1] + 1e-9


def show(rows: list[dict[str, Any]], by: str = "problem") -> pd.DataFrame:
    """Prints the mean of each figure, by problem and over the problems."""
    means = pd.DataFrame(rows).set_index(by).astype(float).groupby(by, sort=False).mean()
    print(pd.concat([means, means.mean().to_frame("mean").T]).round(3).to_string(), flush=True)
    return means


def main(usage: str, parts: dict[str, Callable[[int], None]]) -> None:
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", PropenseWarning)
    for part in arguments.parts:
        print(f"\n{part}")
        parts[part](arguments.repeats)
