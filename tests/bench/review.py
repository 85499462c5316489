"""Measures what a review says of groups and bias, and `estimate`. docs/results.md has the results.

Needs the Python package, PROPENSE_DATA, and the folders `natural` and `grid` beside it.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from natural import DATA, PROBLEMS, covers, features, main, read, show
from propense import PUClassifier, Review
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss


def started(
    names: list[str] = PROBLEMS, **options: Any
) -> Iterator[tuple[str, pd.DataFrame, Review]]:
    for name in names:
        table = read(name)
        yield name, table, Review(PUClassifier(**options), features(table), table.s)


def reviewed(
    first: Review, table: pd.DataFrame, rounds: list[int], goal: str, seed: int
) -> dict[str, Any]:
    review = copy.copy(first)
    for rows in rounds:
        sheet = review.draw(rows, goal, seed=seed)
        review.answer(sheet.assign(verified=table.y[sheet.index]))
    return review.summary


def true_groups(table: pd.DataFrame) -> dict[tuple[str, str], dict[str, int]]:
    """The counts of each group that is one value of a column."""
    return {
        (column, str(value)): {"rows": len(rows), "labeled": rows.s.sum(), "true": rows.y.sum()}
        for column in features(table)
        if table[column].nunique() <= 50
        for value, rows in table.groupby(column)
    }


def shows_bias(table: pd.DataFrame) -> bool:
    """Whether the features tell labeled from unlabeled positives, at p < 0.001."""
    positives = table[table.y == 1]
    x = pd.get_dummies(features(positives), drop_first=True).astype(float)
    x = ((x - x.mean()) / x.std()).fillna(0)
    fitted = LogisticRegression(C=100, max_iter=2000).fit(x, positives.s).predict_proba(x)
    flat = np.full(len(x), positives.s.mean())
    gain = 2 * len(x) * (log_loss(positives.s, flat) - log_loss(positives.s, fitted))
    return bool(chi2.sf(gain, x.shape[1]) < 0.001)


def groups(repeats: int) -> None:
    rows: dict[int, list[dict[str, Any]]] = {300: [], 100: []}
    for name, table, first in started():
        is_biased, truths = shows_bias(table), true_groups(table)
        for checks, figures in rows.items():
            for seed in range(repeats):
                summary = reviewed(first, table, [checks], "estimate", seed)
                test = summary["bias_test"]
                held = [
                    covers(group["missed_interval"], part["true"] - part["labeled"])
                    for group in summary["groups"]
                    if (part := truths.get((group["column"], group["group"])))
                    and part["rows"] == group["rows"] >= 300
                ]
                sees_bias = test.get("test") == "checked_rows" and test["p_value"] < 0.05
                figures.append(
                    {
                        "problem": name,
                        "group_coverage": np.mean(held) if held else np.nan,
                        "bias_found": sees_bias if is_biased else np.nan,
                        "false_alarm": np.nan if is_biased else sees_bias,
                    }
                )
    for checks, figures in rows.items():
        print(f"{checks} checks")
        show(figures)


def disparity(repeats: int) -> None:
    """A gap is shown where a group's interval leaves out the label frequency of all positives."""
    [(_, table, first)] = started(["nhanes_anaemia"], by=["race"])
    rows = []
    for seed in range(repeats):
        summary = reviewed(first, table, [300], "estimate", seed)
        any_wrong = False
        for group in summary["groups"]:
            if group["column"] != "race":
                continue
            part = table[table.race == group["group"]]
            truth = part.s.sum() / part.y.sum()
            gap = truth - table.s.sum() / table.y.sum()
            is_shown = not covers(group["interval"], summary["label_frequency"])
            wrong = is_shown and gap * (group["propensity"] - summary["label_frequency"]) < 0
            any_wrong |= wrong
            held = covers(group["missed_interval"], (part.y - part.s).sum())
            figures = {"gap": gap, "shown": is_shown, "wrong_sign": wrong, "coverage": held}
            rows.append({"problem": group["group"], **figures})
        rows.append({"problem": "any group", "wrong_sign": float(any_wrong)})
    show(rows)


def shift(_: int) -> None:
    """The grid's test rows are weighted to the new share, so only the method errs."""
    rows = []
    for file in sorted((DATA.parent / "grid").glob("*.csv")):
        if not (DATA / file.name).exists():
            continue
        table = pd.read_csv(DATA / file.name)
        for _, problem in pd.read_csv(file).groupby("scenario"):
            train, test = (problem[problem.split == split] for split in ("train", "test"))
            model = PUClassifier().fit(features(table.iloc[train.row]), train.s)
            new = table.iloc[test.row]
            figures: dict[str, Any] = {"problem": file.stem}
            for share in (0.05, 0.7):
                weight = np.where(new.y, share / new.y.mean(), (1 - share) / (1 - new.y.mean()))
                result = model.estimate(features(new), weight=weight)
                figures[f"error_{share}"] = abs(result["prevalence"]["estimate"] - share)
                figures[f"of_mean_score_{share}"] = abs(result["mean_score"] - share)
                figures[f"coverage_{share}"] = covers(result["prevalence"]["interval"], share)
            rows.append(figures)
    show(rows)


if __name__ == "__main__":
    main(__doc__, {"groups": groups, "disparity": disparity, "shift": shift})
