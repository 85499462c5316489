"""Plays reviews to their stop at 95% recall. docs/results.md has the results.

usage: stopping.py reviews|useless|unseen|large RUNS [FOLDER]

Needs the Python package. `reviews` reads the CSV files in FOLDER, with the columns `title`,
`abstract` and `y`; the others make their own tables.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from propense import PUClassifier, Review
from scipy.stats import hypergeom

TARGET = 0.95
Problem = tuple[str, pd.DataFrame, np.ndarray, np.ndarray]  # name, X, classes, labels


def labeled(among: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    return np.isin(np.arange(len(among)), random.choice(np.flatnonzero(among), count, False))


def problems(kind: str, random: np.random.Generator) -> Iterator[Problem]:
    if kind == "reviews":
        for file in sorted(Path(sys.argv[3]).glob("*.csv")):
            table = pd.read_csv(file).fillna("")
            y = table.y.to_numpy() == 1
            yield file.stem, table[["title", "abstract"]], y, labeled(y, 3, random)
        return
    rows, positives = (20_000, 1000) if kind == "large" else (1000, 100)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    y = np.arange(rows) < positives
    # Six are the fewest that fail the target, and so the hardest to rule out.
    usual = y & (np.arange(rows) >= (6 if kind == "unseen" else 0))
    if kind != "useless":
        X.loc[usual, "a"] += 2.5 if kind == "large" else 5
        X.loc[y & ~usual, "a"] -= 2
    yield kind, X, y, labeled(usual, positives // 10, random)


def by_rank_alone(X: pd.DataFrame, y: np.ndarray, s: np.ndarray) -> dict[str, float]:
    """The test of Callaghan and Mueller-Hansen (2020), on the best order for a made-up table."""
    order = y[~s][np.argsort(-X.a[~s].to_numpy())]
    found = np.r_[0, np.cumsum(order)]
    starts = np.r_[0, np.flatnonzero(order) + 1]
    for read in range(1, len(order), len(order) // 200):
        start = starts[starts < read]
        since = found[read] - found[start]
        missed = int((s.sum() + found[read]) * (1 - TARGET) / TARGET + 1e-9) + 1
        if hypergeom.cdf(since, len(order) - start, missed + since, read - start).min() < 0.05:
            break
    return {
        "peer_read": (s.sum() + read) / len(y),
        "peer_reached": (s.sum() + found[read]) / y.sum() >= TARGET,
    }


def play(X: pd.DataFrame, y: np.ndarray, s: np.ndarray, seed: int) -> dict[str, float]:
    text = ["title", "abstract"] if "title" in X else None
    review = Review(PUClassifier(text=text, report=False, n_jobs=1), X, s.astype(int))
    known, read, forecasts, held = s.sum(), s.sum(), [], True
    while True:
        sheet = review.draw(len(y) // 50, recall=TARGET, seed=seed)
        answers = y[sheet.row]
        progress = review.answer(sheet.assign(verified=answers))
        known, read = known + answers.sum(), read + len(answers)
        held &= progress["recall"]["lower"] <= known / y.sum() + 1e-9
        forecasts.append(read + progress["recall"]["more_rows"])
        if progress["may_stop"]:
            return {
                "read": read / len(y),
                "recall": known / y.sum(),
                "reached": known / y.sum() >= TARGET,
                "always_held": held,
                "forecast_error": np.abs(np.array(forecasts) - read).mean() / len(y),
                "forecast_bias": (np.mean(forecasts) - read) / len(y),
            }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = pd.DataFrame(
        {"problem": name, **play(X, y, s, seed), **(by_rank_alone(X, y, s) if "a" in X else {})}
        for seed in range(int(sys.argv[2]))
        for name, X, y, s in problems(sys.argv[1], np.random.default_rng(seed))
    )
    means = results.groupby("problem").mean()
    print(pd.concat([means, means.mean().to_frame("mean").T]).round(3).to_string())
    print(len(results), "runs")
