"""The review screen, as each package serves it."""

import json
import time
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from machine import ROOT

IN_PYTHON = """
import numpy as np, propense
table = np.loadtxt("shown/example.csv", delimiter=",", skiprows=1)
screen = propense.Review(propense.PUClassifier(), table[:, :2], table[:, 2]).serve("from_python")
print(screen.url, flush=True)
screen.wait()
"""


def fetch(link, body=None):
    request = Request(link, body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
        return reply.read()


def ask(link, name, **members):
    return json.loads(fetch(f"{link}api/{name}", json.dumps({"reviewer": "A", **members}).encode()))


def work_on(link, classes, count):
    """Answers so many cases truly, and returns how many were positive."""
    found = 0
    for _ in range(count):
        while (case := ask(link, "next")["case"]) is None:
            time.sleep(0.02)
        ask(link, "answer", key=case["key"], verdict=str(classes[case["row"]]))
        found += classes[case["row"]]
    return found


def classes_of_example(machine):
    if not (machine.home / "shown").exists():
        machine.run("propense", "plugins", "new", "shown")
    return pd.read_csv(machine.home / "shown/example.csv").y


def progress_in(folder):
    review = json.loads((folder / "summary.json").read_text())["review"]
    return review["checked"], review["found"]


def test_the_command_serves_the_screen(machine):
    classes = classes_of_example(machine)
    fit = ["fit", "shown/example.csv", "--label", "s", "--ignore", "y", "--out", "served"]
    machine.run("propense", *fit)
    with machine.serving("propense", "serve", "served", "--port", "0", "--goal", "find") as link:
        for file in (ROOT / "hosts/web/assets").iterdir():
            assert fetch(link + file.name) == file.read_bytes()
        found = work_on(link, classes, 20)
        assert len(fetch(link + "found.csv").splitlines()) == 1 + found > 15
    assert progress_in(machine.home / "served") == (20, found)


@pytest.mark.parametrize("machine", ["wheel", "conda"], indirect=True)
def test_python_serves_the_screen(machine):
    classes = classes_of_example(machine)
    with machine.serving("python", "-c", IN_PYTHON) as link:
        found = work_on(link, classes, 20)
    assert progress_in(machine.home / "from_python") == (20, found)
