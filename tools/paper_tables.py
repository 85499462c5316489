"""Refresh our figures in the tables of docs/papers.md. Usage: paper_tables.py FOLDER

FOLDER holds the results of each experiment in configs/papers, under the experiment's name.
In the page, a table follows a comment `<!-- EXPERIMENT | METRIC | LABELS -->`. Its header names the
methods, and each row a data set, as `DATA` or `DATA SETTING`, or else the `mean` of the rows above.
The published figures live only in the page: what a cell has in brackets is kept.
"""

from __future__ import annotations

import csv
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

PAGE = Path(__file__).resolve().parent.parent / "docs" / "papers.md"
TABLE = re.compile(r"(<!-- (\S+) \| (\S+) \| (.+) -->\n)((?:\|.*\n)+)")
PUBLISHED = re.compile(r" ?\(.*\)$")


@dataclass(frozen=True)
class Estimate:
    mean: float
    standard_error: float | None = None

    def text(self) -> str:
        error = "" if self.standard_error is None else f" ±{self.standard_error:.3f}"
        return f"{self.mean:.3f}{error}"


@cache
def read_results(file: Path) -> list[dict[str, str]]:
    with file.open(newline="", encoding="utf-8") as lines:
        results = list(csv.DictReader(lines))
    if any(result["metric"] == "failed" for result in results):
        raise SystemExit(f"{file}: has failed cells, which the page's tables would hide")
    return results


def estimate(file: Path, metric: str, labels: str, data: str, method: str) -> Estimate:
    """Over the repeats. If `labels` names a sweep, each repeat is first averaged over it."""
    wanted = (data, method, "accuracy" if metric == "error" else metric)
    repeats: dict[str, list[float]] = defaultdict(list)
    for result in read_results(file):
        is_wanted = (result["data"], result["method"], result["metric"]) == wanted
        if is_wanted and f"{result['labels']} ".startswith(f"{labels} "):
            value = float(result["value"])
            repeats[result["repeat"]].append(1 - value if metric == "error" else value)
    if not repeats:
        raise SystemExit(f"{file}: has no {metric} of {method} on {data} under {labels} labels")
    means = [fmean(values) for values in repeats.values()]
    return Estimate(fmean(means), stdev(means) / len(means) ** 0.5 if len(means) > 1 else None)


def refreshed(table: str, file: Path, metric: str, labels: str) -> str:
    header, rule, *lines = table.splitlines()
    methods = cells_of(header)[1:]
    rows: list[list[Estimate]] = []
    text = [header, rule]
    for line in lines:
        name, *cells = cells_of(line)
        if name == "mean":
            row = [Estimate(fmean(entry.mean for entry in column)) for column in zip(*rows)]
        else:
            data, *setting = name.split()
            row = [estimate(file, metric, " ".join([labels, *setting]), data, m) for m in methods]
            rows.append(row)
        rivals = [round(entry.mean, 3) for entry, m in zip(row, methods) if m != "oracle"]
        best = max(rivals) if metric == "accuracy" else min(rivals)
        shown = [name]
        for method, entry, cell in zip(methods, row, cells):
            is_best = method != "oracle" and round(entry.mean, 3) == best
            published = PUBLISHED.search(cell)
            ours = f"**{entry.text()}**" if is_best else entry.text()
            shown.append(f"{ours} {published[0].strip()}" if published else ours)
        text.append(f"| {' | '.join(shown)} |")
    return "\n".join(text) + "\n"


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:-1]]


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)

    def replace(found: re.Match[str]) -> str:
        comment, experiment, metric, labels, table = found.groups()
        file = Path(sys.argv[1], experiment, "results.csv")
        if file.exists():
            return comment + refreshed(table, file, metric, labels)
        print(f"{file}: no such file; its table stays as it was", file=sys.stderr)
        return found[0]

    PAGE.write_text(TABLE.sub(replace, PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
