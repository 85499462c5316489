import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

BUILD = Path(os.environ.get("PROPENSE_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))


def needs(reader):
    is_built = (BUILD / "lib/propense/readers" / reader).exists()
    return pytest.mark.skipif(not is_built, reason=f"the reader {reader} was not built")


def attempt(line):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(line, shell=True, capture_output=True, text=True, env=environment)


def run(line):
    done = attempt(f"{line} --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(line):
    done = attempt(line)
    assert done.returncode == 2, done.stderr
    return done.stderr


def inspect(words):
    """The columns by name, and the warnings as one text."""
    found = run(f"propense inspect {words}")
    return {column["name"]: column for column in found["columns"]}, "\n".join(found["warnings"])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def patients():
    """A table with every kind of cell, which is also saved as t.csv."""
    rng, rows = np.random.default_rng(1), 400
    age, dose = rng.integers(20, 90, rows), rng.normal(5, 1, rows).round(3)
    region = rng.choice(["north", 'the "south"', "süd, west"], rows)
    y = age + 6 * dose + rng.logistic(0, 2, rows) > 88
    table = pd.DataFrame(
        {
            "id": [f"{row:05}" for row in range(rows)],
            "age": age,
            "dose": np.where(rng.random(rows) < 0.1, np.nan, dose),
            "region": region,
            "seen": pd.Timestamp("1959-12-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D"),
            "s": (y & (rng.random(rows) < np.where(region == "north", 0.7, 0.4))).astype(int),
        }
    )
    table.to_csv("t.csv", index=False)
    return table
