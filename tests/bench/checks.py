"""Measures how often the intervals from checked rows hold. docs/results.md has the results.

Every run draws its own table as well as its own checks. Needs the Python package, and for the
part `forecast` PROPENSE_DATA and the folder `natural` beside it.
"""

from typing import Any

import numpy as np
import pandas as pd
from natural import PROBLEMS, covers, features, main, read, show
from numpy.typing import NDArray
from propense import PUClassifier, Review
from scipy.special import expit


def people(rng: np.random.Generator, rows: int, shift: Any = 0.0) -> pd.DataFrame:
    """About 28% are positive. Labeling depends on c, and the class is not linear in a and b."""
    a, b, c = rng.normal(size=(3, rows))
    y = rng.random(rows) < expit(2 * a + b - 0.5 * a * b - 1.6 + shift)
    s = y & (rng.random(rows) < expit(1.5 * c - 0.5))
    return pd.DataFrame({"a": a, "b": b, "c": c, "s": s, "y": y})


def started(table: pd.DataFrame, *columns: str, **given: Any) -> Review:
    by = given.pop("by", None)
    return Review(PUClassifier(by=by), table[["a", "b", "c", *columns]], table.s, **given)


def check(review: Review, classes: Any, rows: int | None = None, **request: Any) -> pd.DataFrame:
    sheet: pd.DataFrame = review.draw(rows, **request)
    review.answer(sheet.assign(verified=np.asarray(classes)[sheet.row]))
    return sheet


def judged(name: str, figure: dict[str, Any], truth: float) -> dict[str, Any]:
    low, high = figure["interval"]
    error = figure["estimate"] / truth - 1
    held = covers(figure["interval"], truth)
    return {"problem": name, "coverage": held, "bias": error, "width": (high - low) / truth}


def growing(repeats: int) -> None:
    """Twelve months of 500 rows, and 60 checks a month.

    Positives grow commoner. A label comes up to three months late, and found rows are labeled.
    """
    rows = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        month = np.repeat(np.arange(12), 500)
        year = people(rng, len(month), 0.05 * month).assign(id=np.arange(len(month)))
        arrives = month + rng.choice(4, len(month), p=[0.4, 0.3, 0.2, 0.1])
        found = np.zeros(len(month), bool)
        review = None
        for now in range(12):
            table = year.assign(s=(year.s & (arrives <= now)) | found)[month <= now]
            table = table.sample(frac=1, random_state=rng)
            if review is None:
                review = started(table, "id", id="id")
            else:
                review.update(table[["a", "b", "c", "id"]], table.s)
                before = review.summary["prevalence"]
                rows.append(judged("before a month's round", before, table.y.mean()))
            sheet = check(review, table.y, 60, seed=seed)
            found[sheet.index] = year.y[sheet.index]
            for name in ["after it", *(["at the year's end"] if now == 11 else [])]:
                rows.append(judged(name, review.summary["prevalence"], table.y.mean()))
    show(rows)


def unanswered(repeats: int) -> None:
    rows = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        table = people(rng, 2000)
        first = started(table)
        sheet = first.draw(300, seed=seed)
        y, a = table.y[sheet.index].to_numpy(), sheet.a.to_numpy()
        truly = np.where(y, "yes", "no")
        ways: dict[str, NDArray[Any]] = {
            "all": truly,
            "from the top, half": np.where(np.arange(300) < 150, truly, ""),
            "only the yeses": np.where(y, "yes", ""),
            "unsure of half the positives": np.where(y & (rng.random(300) < 0.5), "unsure", truly),
            "sorted by a, half": np.where(a < np.median(a), truly, ""),
            "not the hard ones": np.where(y & (a < 0.5), "", truly),
        }
        for name, answers in ways.items():
            review = first.__copy__()
            review.answer(sheet.assign(verified=answers))
            rows.append(judged(name, review.summary["prevalence"], table.y.mean()))
    show(rows)


def clusters(repeats: int) -> None:
    """15 strata of two clusters of 60 rows. A region is one stratum, and a side is in them all."""

    def survey(rng: np.random.Generator, in_stratum: int) -> pd.DataFrame:
        psu = np.repeat(np.arange(15 * in_stratum), 60)
        stratum = psu // in_stratum
        table = people(rng, len(psu), rng.normal(0, 0.9, psu.max() + 1)[psu] + stratum / 15 - 0.5)
        side = np.where(table.c > 0, "east", "west")
        design = {"psu": psu, "stratum": stratum, "w": 100.0 + 20 * (stratum % 4)}
        return table.assign(**design, region=[f"r{k}" for k in stratum], side=side)

    whole = survey(np.random.default_rng(2**31), 2000)
    whole = whole.assign(missed=whole.w * (whole.y & ~whole.s) / 1000)
    prevalence = np.average(whole.y, weights=whole.w)
    missed = {name: whole.groupby(name).missed.sum() for name in ("region", "side")}
    rows = []
    for seed in range(repeats):
        table = survey(np.random.default_rng(seed), 2)
        columns = "region", "side", "w", "stratum", "psu"
        design = {"weight": "w", "strata": "stratum", "cluster": "psu"}
        review = started(table, *columns, by=["region", "side"], **design)
        check(review, table.y, 300, seed=seed)
        rows.append(judged("overall", review.summary["prevalence"], prevalence))
        share = review.summary["survey"]["missed"]
        ends = [share["share"] + side * 2.13 * share["share_se"] for side in (-1, 1)]
        truth = whole.missed.sum() * 1000 / whole.w.sum()
        rows.append(judged("by share_se", {"estimate": share["share"], "interval": ends}, truth))
        for group in review.summary["groups"]:
            if group["column"] in missed:
                figure = {"estimate": group["missed"], "interval": group["missed_interval"]}
                rows.append(
                    judged(group["column"], figure, missed[group["column"]][group["group"]])
                )
    show(rows)


def chances(repeats: int) -> None:
    """Rows that someone else drew, twenty times as often where a is high."""
    rows = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        table = people(rng, 2000)
        chance = np.where(table.a > 0.8, 0.6, 0.03)
        verified = table.y.where(rng.random(len(table)) < chance)
        review = started(
            table, verified=verified.astype(float), verified_probability=chance, by=["a"]
        )
        rows.append(judged("unequal chances", review.summary["prevalence"], table.y.mean()))
    show(rows)


def second_look(repeats: int) -> None:
    """The first reviewer finds 85% of the positives, and calls 4% of the negatives positive."""
    rows = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        table = people(rng, 5000, -1.5)
        first = rng.random(len(table)) < np.where(table.y, 0.85, 0.04)
        start = started(table)
        for name, checks in ("600 checks", 600), ("every row", 5000):
            review = start.__copy__()
            check(review, first, checks, seed=seed)
            rows.append(judged(f"{name}, alone", review.summary["prevalence"], table.y.mean()))
            check(review, table.y, second_look=150, seed=seed)
            rows.append(judged(f"{name}, 150 again", review.summary["prevalence"], table.y.mean()))
    show(rows)


def claims(rng: np.random.Generator) -> pd.DataFrame:
    """Amounts are skewed, and a large claim costs more to check."""
    table = people(rng, 5000, -1.5)
    amount = np.exp(rng.normal(7, 1.3, len(table)))
    return table.assign(
        amount=amount, cost=40 * np.exp(rng.normal(0, 0.5, len(table))) + amount / 50
    )


def value(repeats: int) -> None:
    rows = []
    for seed in range(repeats):
        table = claims(np.random.default_rng(seed))
        review = started(table, "amount", value="amount")
        check(review, table.y, 300, seed=seed)
        truth = table.amount[table.y & ~table.s].sum()
        rows.append(judged("missed value", review.summary["value"]["missed"], truth))
        rows.append(judged("prevalence", review.summary["prevalence"], table.y.mean()))
    show(rows)


def budget(repeats: int) -> None:
    """What a budget finds, as a share of what the same money finds down the best-sorted list."""
    rows = []
    for seed in range(repeats):
        table = claims(np.random.default_rng(seed))
        review = started(table, "amount", "cost", value="amount", cost="cost")
        worth = (review.p_hidden * table.amount / table.cost)[~table.s]
        ranked = table.loc[worth.sort_values(ascending=False).index]
        bought = ranked[ranked.cost.cumsum() <= 20_000]
        drawn = table.loc[review.draw(budget=20_000, goal="find", seed=seed).index]
        ratio = drawn.amount[drawn.y].sum() / bought.amount[bought.y].sum()
        rows.append({"problem": "find", "ratio": ratio, "spent": drawn.cost.sum() / 20_000})
    show(rows)


def forecast(repeats: int) -> None:
    """On the tables with real labels: what a round of 300 for `find` brings, and the list's top."""
    rows: dict[str, list[dict[str, Any]]] = {"after 300 checks": [], "after that round": []}
    for name in PROBLEMS:
        table = read(name)
        first = Review(PUClassifier(), features(table), table.s)
        for seed in range(repeats):
            review = first.__copy__()
            check(review, table.y, 300, seed=seed)
            for figures in rows.values():
                if (foreseen := review.summary["review"]["next"]) is None:
                    continue
                chance = np.where(table.s | (review.p_hidden == 1), 0, review.p_hidden)
                top = np.argsort(-chance)[:10]
                shown = chance[top].mean()
                found = table.y[check(review, table.y, 300, goal="find", seed=seed).index].sum()
                figures.append(
                    {
                        "problem": name,
                        "coverage": covers(foreseen["found_interval"], found),
                        "low": foreseen["found_interval"][0],
                        "high": foreseen["found_interval"][1],
                        "found": found,
                        "top_shown": shown,
                        "top_true": table.y[top].mean(),
                    }
                )
    for stage, figures in rows.items():
        print(stage)
        show(figures)


if __name__ == "__main__":
    parts = growing, unanswered, clusters, chances, second_look, value, budget, forecast
    main(__doc__, {part.__name__: part for part in parts})
