"""Screens systematic reviews from three known records, beside a rewrite of ASReview's default.

Needs the Python package, PROPENSE_DATA, and the folder `screening` beside it. docs/results.md has
the results.
"""

import argparse
import math
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from natural import DATA, show
from numpy.typing import NDArray
from propense import PropenseWarning, run_experiment
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

KNOWN = 3
SHARE_A_ROUND = 0.02
RECALL = 0.95
Rows = NDArray[np.int64]


def peer(table: pd.DataFrame, known: Rows, seed: int) -> dict[str, float]:
    """ELAS u4, refitted once a round. It needs a negative to start, which counts as read."""
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
    x, y = vectorizer.fit_transform(table.title + " " + table.abstract), table.y.to_numpy()
    read = np.append(known, np.random.default_rng(seed).choice(np.flatnonzero(y == 0)))
    while y[read].sum() < y.sum():
        weight = np.where(y[read], 9.8 * (1 - y[read].mean()) / y[read].mean(), 1)
        machine = LinearSVC(C=0.11, random_state=seed).fit(x[read], y[read], weight / weight.mean())
        unread = np.setdiff1d(np.arange(len(y)), read)
        best = np.argsort(-machine.decision_function(x[unread]), kind="stable")
        read = np.append(read, unread[best[: math.ceil(SHARE_A_ROUND * len(y))]])
    places = np.flatnonzero(y[read[KNOWN:]])
    hidden, rows = len(places), len(y) - KNOWN
    return {
        "peer_loss": (places.sum() - hidden * (hidden - 1) / 2) / hidden / (rows - hidden),
        "peer_read": (places[math.ceil(RECALL * y.sum() - 1e-9) - KNOWN - 1] + 1) / rows,
    }


def propense(table: pd.DataFrame, known: Rows, seed: int) -> dict[str, float]:
    labeled = table.assign(s=table.index.isin(known).astype(int))
    roles = {"id": "id", "label": "s", "truth": "y", "text": ["title", "abstract"]}
    results = run_experiment(
        data=[{"file": labeled, **roles}],
        review={"goal": "find", "rows": SHARE_A_ROUND, "recall": RECALL},
        metrics=["loss", "read_at_recall"],
        repeats=1,
        random_state=seed,
        n_jobs=1,
    ).frame.set_index("metric")["value"]
    return {"loss": results["loss"], "read": results["read_at_recall"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="*", help="names of files; by default all")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peer's results")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", PropenseWarning)
    folder = DATA.parent / "screening"
    rows = []
    for name in arguments.reviews or sorted(file.stem for file in folder.glob("*.csv")):
        table = pd.read_csv(folder / f"{name}.csv", keep_default_na=False)
        for seed in range(arguments.repeats):
            known = np.random.default_rng(seed).choice(table.index[table.y == 1], KNOWN, False)
            file = arguments.cache and arguments.cache / f"{name}-{seed}.json"
            if file and file.exists():
                of_peer = pd.read_json(file, typ="series")
            else:
                of_peer = pd.Series(peer(table, known, seed))
            if file:
                of_peer.to_json(file)
            rows.append({"problem": name, **propense(table, known, seed), **of_peer})
    means = show(rows).mean()
    print(f"Over the peer's: loss {means.loss / means.peer_loss:.3f}", end=", ")
    print(f"share read {means.read / means.peer_read:.3f}")


if __name__ == "__main__":
    main()
