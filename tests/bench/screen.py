"""Plays reviewers against the screen's server, beside sheets. docs/results.md has the results.

Needs the Python package, PROPENSE_DATA, and the folders `natural` and `screening` beside it.
"""

import copy
import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from natural import DATA, PROBLEMS, covers, features, main, read, show
from propense import PUClassifier, Review

SCREENING = DATA.parent / "screening"
TEXT = {"data.text": ["title", "abstract"]}


class Reviewer:
    """Answers with the truth."""

    def __init__(self, url: str, name: str, truth: Any) -> None:
        self.link, self.name, self.truth = urlsplit(url), name, np.asarray(truth)
        self.state = self.ask("next")

    def ask(self, request: str, **members: object) -> dict[str, Any]:
        connection = http.client.HTTPConnection(self.link.netloc)
        body = json.dumps({"reviewer": self.name, **members})
        connection.request(
            "POST", f"{self.link.path}api/{request}", body, {"Content-Type": "application/json"}
        )
        reply = connection.getresponse()
        text = reply.read()
        connection.close()
        if reply.status != 200:
            raise RuntimeError(text)
        state: dict[str, Any] = json.loads(text)
        return state

    def has_case(self) -> bool:
        while self.state["case"] is None and self.state["waiting"]["for_model"]:
            time.sleep(0.005)
            self.state = self.ask("next")
        return self.state["case"] is not None

    def answer(self, *, goes_on: bool = True) -> int:
        case = self.state["case"]
        y = int(self.truth[case["row"]])
        self.state = self.ask("answer", key=case["key"], verdict=["no", "yes"][y], next=goes_on)
        return y

    def wait_until(self, stage: str) -> dict[str, Any]:
        """A person takes longer over a case than the model does to learn."""
        while (status := self.ask("status"))[stage] < self.state["changes"]:
            time.sleep(0.01)
        return status


@contextmanager
def served(review: Review, **options: Any) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, review.serve(folder, **options) as screen:
        yield screen.url


def on_screen(first: Review, y: Any, rows: int, goal: str, seed: int) -> dict[str, Any]:
    """Three reviewers take turns, and each leaves a last case unanswered."""
    review = copy.copy(first)
    with served(review, goal=goal, seed=seed) as url:
        team = cycle([Reviewer(url, name, y) for name in "ABC"])
        for answered, reviewer in zip(range(1, rows + 1), team):
            if reviewer.has_case():
                reviewer.answer()
            if goal == "find" and answered % 10 == 0:
                reviewer.wait_until("ordered")
    return review.summary


def on_sheets(first: Review, y: Any, rounds: list[int], goal: str, seed: int) -> dict[str, Any]:
    review = copy.copy(first)
    for rows in rounds:
        sheet = review.draw(rows, goal, seed=seed)
        review.answer(sheet.assign(verified=y[sheet.index]))
    return review.summary


def compared(repeats: int, goal: str, rounds: list[int]) -> None:
    rows = []
    for name in PROBLEMS:
        table = read(name)
        first = Review(PUClassifier(settings={"report": False}), features(table), table.s)
        for seed in range(repeats):
            figures: dict[str, Any] = {"problem": name}
            for way, summary in {
                "screen": on_screen(first, table.y, sum(rounds), goal, seed),
                "sheets": on_sheets(first, table.y, rounds, goal, seed),
            }.items():
                prevalence = summary["prevalence"]
                figures[f"{way}_found"] = summary["review"]["found"]
                figures[f"{way}_covers"] = covers(prevalence["interval"], table.y.mean())
                figures[f"{way}_width"] = 100 * np.ptp(prevalence["interval"])
                figures[f"{way}_error"] = 100 * abs(prevalence["estimate"] - table.y.mean())
            rows.append(figures)
    show(rows)


def started(table: pd.DataFrame, known: int, seed: int) -> Review:
    labeled = np.random.default_rng(seed).choice(table.index[table.y == 1], known, replace=False)
    model = PUClassifier(settings={**TEXT, "report": False})
    return Review(model, table[["title", "abstract"]], table.index.isin(labeled).astype(int))


def stop(repeats: int) -> None:
    """Both learn after each fiftieth of the rows, and look at the bound then."""
    rows = []
    for name in ("ADHD", "Estrogens", "NSAIDS", "OralHypoglycemics"):
        table = pd.read_csv(SCREENING / f"{name}.csv", keep_default_na=False)
        step = len(table) // 50
        for seed in range(repeats):
            screened = started(table, 3, seed)
            by_sheets = copy.copy(screened)
            with served(screened, recall=0.95, seed=seed) as url:
                reviewer, answered = Reviewer(url, "A", table.y), 0
                while reviewer.has_case():
                    reviewer.answer()
                    if (answered := answered + 1) % step == 0:
                        reviewer.wait_until("ordered")
                        if reviewer.wait_until("counted")["review"]["may_stop"]:
                            break
            while not by_sheets.summary.get("review", {}).get("may_stop"):
                sheet = by_sheets.draw(step, recall=0.95, seed=seed)
                by_sheets.answer(sheet.assign(verified=table.y[sheet.index]))
            figures: dict[str, Any] = {"problem": name}
            for way, review in {"screen": screened, "sheets": by_sheets}.items():
                progress = review.summary["review"]
                figures[f"{way}_read"] = progress["checked"] / len(table)
                figures[f"{way}_reached"] = progress["found"] + 3 >= 0.95 * table.y.sum()
            rows.append(figures)
    show(rows)


def timed(review: Review, y: Any, seconds: float, **aim: Any) -> dict[str, float]:
    """Five reviewers each answer about five times a second."""
    with served(review, **aim) as url, ThreadPoolExecutor(5) as threads:
        end = time.monotonic() + seconds

        def work(number: int) -> list[tuple[float, float, int]]:
            reviewer, random, log = Reviewer(url, str(number), y), np.random.default_rng(number), []
            while reviewer.has_case() and (start := time.monotonic()) < end:
                reviewer.answer()
                reviewer.has_case()
                log.append((start, time.monotonic(), reviewer.state["changes"]))
                time.sleep(random.exponential(0.2))
            return log

        watcher, seen = Reviewer(url, "0", y), []
        logs = [threads.submit(work, number) for number in range(5)]
        while time.monotonic() < end + 10:
            seen.append((watcher.ask("status")["ordered"], time.monotonic()))
            time.sleep(0.025)
        start, shown, changes = np.array([line for log in logs for line in log.result()]).T
    ordered, when = np.array(seen).T
    lag = when[np.searchsorted(ordered, changes)] - start
    waits = 1000 * (shown - start)
    return {
        "answers": len(waits),
        "median_ms": float(np.median(waits)),
        "p95_ms": float(np.quantile(waits, 0.95)),
        "longest_ms": waits.max(),
        "median_lag_s": float(np.median(lag)),
        "longest_lag_s": lag.max(),
    }


def speed(seconds: int) -> None:
    """The rows are Adult's, repeated with noise in the ages; the abstracts have words dropped."""
    random = np.random.default_rng(0)
    people = pd.read_csv(DATA / "adult.csv").sample(100_000, replace=True, random_state=0)
    people = people.assign(age=people.age + random.random(len(people))).reset_index(drop=True)
    label = people.y * (random.random(len(people)) < people.age / 150)
    of_rows = Review(PUClassifier(), people.drop(columns="y"), label)

    texts = pd.concat(pd.read_csv(f, keep_default_na=False) for f in SCREENING.glob("*.csv"))
    texts = texts.sample(20_000, replace=True, random_state=0).reset_index(drop=True)
    texts["abstract"] = [
        " ".join(word for word in text.split() if random.random() < 0.9) for text in texts.abstract
    ]
    of_texts = started(texts, 20, 0)
    aims: dict[str, dict[str, Any]] = {"count": {"goal": "estimate"}, "find": {"recall": 0.95}}
    show(
        [
            {"problem": f"{name}, {job}", **timed(copy.copy(review), y, seconds, **aim)}
            for name, review, y in [("rows", of_rows, people.y), ("abstracts", of_texts, texts.y)]
            for job, aim in aims.items()
        ]
    )


if __name__ == "__main__":
    parts = {
        "count": lambda repeats: compared(repeats, "estimate", [300]),
        "find": lambda repeats: compared(repeats, "find", [40] * 5),
        "stop": stop,
        "speed": speed,
    }
    main(f"{__doc__}For `speed`, the repeats are seconds.", parts)
