"""The manual's three jobs run as they stand, with the true classes as the reviewer."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
from test_server import PROGRAM, Client

ROOT = Path(__file__).parents[2]


def follow(page, folder, review=None):
    """Returns the last lines that the page shows, and all that its commands print."""
    (folder / "configs").symlink_to(ROOT / "configs")
    place = {"cwd": folder, "env": os.environ | {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin"}}
    printed = ""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S)
    for language, text in blocks:
        if language == "yaml":
            (folder / text.split()[1]).write_text(text)
        elif text.startswith("propense serve"):
            words = [*text.split(), "--port", "0"]
            with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **place) as server:
                try:
                    client = Client(server.stdout.readline().strip())
                    review(client, pd.read_csv(folder / "tumours.csv").malignant)
                finally:
                    server.send_signal(signal.SIGINT)
        elif language == "sh":
            printed += subprocess.check_output(["sh", "-e", "-c", text], text=True, **place)
        else:
            shown = text
    return shown.strip().splitlines(), printed


def without_figures(text):
    return re.sub(r"\d+(\.\d+)?", "0", text)


def test_count_what_was_missed(tmp_path):
    shown, printed = follow("count.md", tmp_path, lambda client, truth: client.answer(truth, 100))
    assert [line for line in shown if without_figures(line) not in without_figures(printed)] == []
    rows = pd.read_csv(tmp_path / "analysis.csv")
    assert rows.answer.count() == 100
    assert abs(rows.corrected.mean() - 212 / 569) < 0.05


def test_find_the_rest(tmp_path):
    def until_told_to_stop(client, truth):
        for _ in range(21):
            client.answer(truth, 25)
            while (status := client.ask("status"))["counted"] < status["changes"]:
                time.sleep(0.05)
            if status["review"]["may_stop"]:
                return

    shown, printed = follow("find.md", tmp_path, until_told_to_stop)
    assert without_figures(" ".join(shown)) in without_figures(printed)
    labeled = pd.read_csv(tmp_path / "tumours.csv").s.sum()
    assert labeled + len(pd.read_csv(tmp_path / "search/found.csv")) >= 0.95 * 212


def test_compare_methods(tmp_path):
    shown, printed = follow("compare.md", tmp_path)
    assert [line for line in shown if without_figures(line) not in without_figures(printed)] == []
    results = pd.read_csv(tmp_path / "comparison/results.csv").query("metric == 'accuracy'")
    assert results.groupby("method").value.mean().idxmax() == "auto"
