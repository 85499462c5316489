"""The reviewed folders that freeze_release.py records: one for each way to know a row."""

from __future__ import annotations

import csv
import json
import random
import signal
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PROGRAM = BUILD / "bin" / "propense"


def propense(*arguments: str | Path) -> str:
    command = [PROGRAM, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def answer_a_sheet(out: Path, truth: Mapping[str, str], *draw: str, unsure: int = 0) -> None:
    (sheet,) = json.loads(propense("review", out, *draw, "--json", "--quiet"))["sheets"]
    header, *lines = csv.reader(Path(sheet).read_text().splitlines())
    for k, line in enumerate(lines):
        known = next(truth[cell] for cell in line if cell in truth)  # by its id or its title
        line[1:4] = ["unsure" if k < unsure else known, "seen" * (k % 2), "first"]
    with open(sheet, "w", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *lines])


def answer_on_the_screen(out: Path, classes: list[str], criteria: Path) -> None:
    """Two reviewers answer and take back; one chooses a row, and leaves a case open."""
    words: list[str | Path] = ["--port", "0", "--recall", "0.9", "--criteria", criteria]
    with subprocess.Popen([PROGRAM, "serve", out, *words], stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        link = server.stdout.readline().decode().strip()

        def ask(name: str, reviewer: str = "first", **members: Any) -> Any:
            body = json.dumps({"reviewer": reviewer, **members}).encode()
            request = Request(f"{link}api/{name}", body, {"Content-Type": "application/json"})
            return json.load(build_opener(ProxyHandler({})).open(request))

        for reviewer in ["first", "second"] * 10:
            while (case := ask("next", reviewer)["case"]) is None:
                time.sleep(0.02)
            status = ask("answer", reviewer, key=case["key"], verdict="unsure")
            ask("undo", reviewer, number=status["undo"]["number"])
            ask("answer", reviewer, key=case["key"], verdict=classes[case["row"]], note="seen")
        rows = ask("search", query="")["cases"]
        row = next(row for row in rows if not row["is_labeled"] and not row["said"])
        ask("answer", row=row["row"], table=row["table"], verdict=classes[row["row"]])
        ask("next")
        server.send_signal(signal.SIGINT)


def write_references(folder: Path) -> dict[str, str]:
    """Returns each title's class. The last reference repeats another."""
    draw = random.Random(3)
    topics = ["soil rain crop yield field trial", "heart dose blood risk field trial"]
    records, classes = [], {}
    for number in range(40):
        words = topics[number % 4 == 0].split()
        title = f"Study {number} of {' '.join(draw.sample(words, 3))}"
        classes[title] = str(int(number % 4 == 0))
        abstract = " ".join(draw.choices(words, k=12))
        tags = {"TY": "JOUR", "TI": title, "AB": abstract, "DO": f"10.1000/{number}", "ER": ""}
        records.append("".join(f"{tag}  - {text}".strip() + "\n" for tag, text in tags.items()))
    (folder / "search.ris").write_text("\n".join([*records, records[1]]))
    (folder / "known.ris").write_text("\n".join(records[:12:4]))
    return classes


def write_reviews(folder: Path, unused: list[str]) -> None:
    """Each ends with a sheet that is still blank."""
    table, reviews = folder / "train.csv", folder / "reviews"
    rows = list(csv.DictReader(table.read_text().splitlines()))
    truth = {row["id"]: row["y"] for row in rows}

    def fit(name: str, *options: str) -> Path:
        ignored = ",".join(column for column in [*unused, "id"] if column not in options)
        words = ["--label", "s", "--ignore", ignored, *options, "--quiet"]
        propense("fit", table, *words, "--out", reviews / name)
        return reviews / name

    out = fit("sheets", "--id", "id", "--by", "region", "--value", "income", "--cost", "weight")
    answer_a_sheet(out, truth, "--budget", "40", unsure=1)
    answer_a_sheet(out, truth, "--second-look", "6")

    design = ["--weight", "weight", "--strata", "stratum", "--cluster", "psu"]
    answer_a_sheet(
        fit("survey", "--id", "id", "--verified", "checked", *design), truth, "--rows", "9"
    )

    (folder / "criteria.txt").write_text("Positive if the chart says so.\n")
    answer_on_the_screen(fit("screen"), list(truth.values()), folder / "criteria.txt")

    classes = write_references(folder)
    out, known = reviews / "references", folder / "known.ris"
    propense("fit", folder / "search.ris", "--positives", known, "--out", out, "--quiet")
    answer_a_sheet(out, classes, "--rows", "12", "--recall", "0.95")

    for out in reviews.iterdir():
        propense("review", out, "--rows", "5", "--quiet")
        (out / "report.html").unlink()
        for file in (out / "pipeline.yaml", out / "summary.json"):
            file.write_text(file.read_text().replace(f"{folder}/", "../../"))
