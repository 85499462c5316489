import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PROPENSE_BUILD_DIR", ROOT / "build"))


def run_examples(page):
    """Runs the Python on a page of the docs, with its assertions, and returns its names."""
    text = (ROOT / "docs" / page).read_text()
    examples = re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S)
    assert examples
    names = {}
    exec("".join(examples), names)
    return names


def scores_of(model, X):
    columns = model.predict_proba(X)[:, 1], model.predict_propensity(X), model.predict_hidden(X)
    return np.column_stack(columns)


@pytest.fixture
def patients():
    """Features, labels and true classes. Labeling depends on the region."""
    rng, rows = np.random.default_rng(1), 600
    age, dose = rng.normal(50, 12, rows), rng.normal(5, 1, rows)
    region = rng.choice(["north", "south", "süd, west"], rows)
    X = pd.DataFrame(
        {
            "age": age,
            "dose": np.where(rng.random(rows) < 0.1, np.nan, dose),
            "visits": pd.Series(rng.integers(0, 5, rows), dtype="Int64").mask(age > 70),
            "region": pd.Categorical(region),
            "plan": pd.Series(rng.choice(["basic", "full"], rows)).mask(dose > 6.5),
            "insured": rng.random(rows) < 0.5,
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 99, rows), "D"),
        }
    )
    y = age + 6 * dose + rng.logistic(0, 2, rows) > 83
    s = y & (rng.random(rows) < np.where(region == "north", 0.7, 0.4))
    return X, s.astype(int), y.astype(int)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, which is the working directory."""
    monkeypatch.chdir(tmp_path)
    return lambda line: subprocess.check_output([BUILD / "bin/propense", *line.split()], text=True)
