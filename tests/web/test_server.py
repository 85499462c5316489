"""What the server lets in, and the screen beside the other commands and in Python."""

import http.client
import json
import os
import pickle
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from propense import Chooser, InputError, PUClassifier, Review

PROGRAM = Path(os.environ["PROPENSE_BUILD_DIR"]) / "bin" / "propense"
JSON = {"Content-Type": "application/json"}
pytestmark = pytest.mark.filterwarnings("ignore::propense.PropenseWarning")


def people(rows=600):
    random = np.random.default_rng(0)
    y = random.random(rows) < 0.3
    table = pd.DataFrame({"a": random.normal(2 * y), "b": random.normal(size=rows)}).round(4)
    ids = [f"p{row}" for row in range(rows)]
    return table.assign(id=ids, s=1 * (y & (random.random(rows) < 0.4)), y=1 * y)


class Client:
    def __init__(self, url):
        self.link = urlsplit(url)

    def send(self, method, path, body=None, headers=JSON):
        with closing(http.client.HTTPConnection("127.0.0.1", self.link.port)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.headers

    def post(self, request, **members):
        body = json.dumps({"reviewer": "Ada", **members})
        return self.send("POST", f"{self.link.path}api/{request}", body)[:2]

    def ask(self, request, **members):
        while (reply := self.post(request, **members))[0] == 503:
            time.sleep(0.02)
        assert reply[0] == 200, reply
        return json.loads(reply[1])

    def case(self):
        while (case := self.ask("next")["case"]) is None:
            time.sleep(0.02)
        return case

    def answer(self, truth, count):
        cases = []
        for _ in range(count):
            cases.append(self.case())
            self.ask("answer", key=cases[-1]["key"], verdict=str(truth[cases[-1]["row"]]))
        return cases


class Folder:
    def __init__(self, path):
        self.path, self.table, self.servers = path, people(), []

    def run(self, *words, status=0):
        done = subprocess.run([PROGRAM, *words], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    def fit(self, *options):
        self.table.to_csv(self.path / "t.csv", index=False)
        self.run("fit", "t.csv", "--label", "s", "--ignore", "y", "--out", "out", *options)

    def serve(self, *options, **how):
        words = [PROGRAM, "serve", "out", "--port", "0", *options]
        self.servers.append(subprocess.Popen(words, cwd=self.path, stdout=subprocess.PIPE, **how))
        return Client(self.servers[-1].stdout.readline().decode().strip())

    def stop(self):
        self.servers[-1].send_signal(signal.SIGTERM)
        assert self.servers[-1].wait() == 0
        return json.loads((self.path / "out/summary.json").read_text())


@pytest.fixture
def folder(tmp_path):
    own = Folder(tmp_path)
    own.fit("--id", "id")
    yield own
    for server in own.servers:
        server.kill()
        server.communicate()


def test_only_the_screens_own_page_with_the_secret_is_let_in(folder):
    client = folder.serve()
    secret, here = client.link.path, client.link.netloc
    listening = Path("/proc/net/tcp").read_text()
    assert f"0100007F:{client.link.port:04X} 00000000:0000 0A" in listening
    body = json.dumps({"reviewer": "Ada"})
    for page in ("", "main.js", "report.html", "export.csv"):
        assert client.send("GET", f"/{page}")[0] == 403
        assert client.send("GET", f"{secret[:-2]}x/{page}")[0] == 403
        assert client.send("GET", secret + page, headers={"Host": "example.org"})[0] == 403
    for headers, status in [
        ({"Origin": f"http://{here}"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "127.0.0.1.example.org", "Origin": "http://127.0.0.1.example.org"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Encoding": "gzip"}, 411),
        ({"Transfer-Encoding": "chunked"}, 411),
        ({"Content-Length": str(10**12)}, 413),
    ]:
        assert client.send("POST", secret + "api/next", body, JSON | headers)[0] == status, headers
    for page in ("summary.json", "../t.csv", "review/ledger.sqlite", "%2e%2e%2ft.csv"):
        assert client.send("GET", secret + page)[0] == 404
    status, _, headers = client.send("GET", secret)
    assert (status, headers["Cache-Control"]) == (200, "no-store")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert client.send("GET", secret[:-1])[2]["Location"] == secret[1:]

    written = (folder.path / "out/summary.json").stat().st_mtime_ns
    assert "on a screen already" in folder.run("serve", "out", "--port", "0", status=2)
    assert (folder.path / "out/summary.json").stat().st_mtime_ns == written
    folder.run("fit", "t.csv", "--label", "s", "--ignore", "y,id", "--out", "other")
    assert "in use" in folder.run("serve", "other", "--port", here.split(":")[1], status=2)
    folder.stop()
    assert folder.serve().link.path != secret


def test_a_proxy_is_let_in_under_its_origin(folder):
    secret = "a-secret-that-outlasts-a-restart"
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    folder.servers.append(
        server := subprocess.Popen(
            [PROGRAM, "serve", "out", f"--port={port}", "--origin=https://review.example.org"],
            cwd=folder.path,
            stdout=subprocess.PIPE,
            env={**os.environ, "PROPENSE_SECRET": secret},
        )
    )
    assert server.stdout.readline().decode() == f"https://review.example.org/{secret}/\n"
    client = Client(f"http://127.0.0.1:{port}/{secret}/")
    for host, origin, status in [
        ("review.example.org", "https://review.example.org", 200),
        (client.link.netloc, "https://review.example.org", 200),
        ("review.example.org", "https://other.example.org", 403),
    ]:
        headers = {**JSON, "Host": host, "Origin": origin}
        assert client.send("POST", f"/{secret}/api/setup", "{}", headers)[0] == status


def test_bad_requests_are_named_and_change_nothing(folder):
    client = folder.serve()
    case = client.case()
    assert set(case) == {"row", "id", "columns", "rows", "asked", "key", "note"}
    assert [column["name"] for column in case["columns"]] == ["a", "b"]
    labeled = client.ask("search", query=folder.table.id[folder.table.s.idxmax()])["cases"][0]
    for request, members, cause in [
        ("answer", {"key": case["key"], "verdict": "perhaps not"}, "verdict: expected"),
        ("answer", {"key": case["key"], "verdict": 1}, "verdict: expected a text"),
        ("answer", {"key": "kbbbbbbbbbb", "verdict": "yes"}, "not in the table"),
        ("answer", {"row": 10**9, "table": labeled["table"], "verdict": "yes"}, "not in the table"),
        ("answer", {"row": 5, "table": "0", "verdict": "yes"}, "not in the table"),
        ("answer", {**labeled, "verdict": "no"}, "has no label"),
        ("next", {"reviewer": " "}, "reviewer: expected"),
        ("aim", {"goal": "fnid"}, "find"),
        ("aim", {"goal": "find", "recall": 95}, "such as 0.95"),
        ("second_look", {"rows": -1}, "rows: expected"),
        ("drop", {}, "no request"),
    ]:
        status, text = client.post(request, **members)
        assert status == 400 and cause in text, (request, members, text)
    assert client.send("POST", client.link.path + "api/next", "[" * 60_000)[0] == 400
    assert client.case() == case
    assert folder.stop()["review"]["checked"] == 0


def test_an_answer_that_cannot_be_written_is_not_taken_for_saved(folder):
    client = folder.serve()
    case = client.case()
    answer = {"key": case["key"], "verdict": "yes", "next": True}
    with closing(sqlite3.connect(folder.path / "out/review/ledger.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert client.post("answer", **answer) == (503, "another command is at work on this review")
    unlimited = resource.prlimit(folder.servers[0].pid, resource.RLIMIT_FSIZE)
    resource.prlimit(folder.servers[0].pid, resource.RLIMIT_FSIZE, (100, unlimited[1]))
    assert client.post("answer", **answer)[0] == 503
    assert client.ask("history")["cases"] == []
    resource.prlimit(folder.servers[0].pid, resource.RLIMIT_FSIZE, unlimited)
    client.ask("answer", **answer)
    client.ask("answer", **answer)
    assert [len(line["said"]) for line in client.ask("history")["cases"]] == [1]
    assert folder.stop()["review"]["found"] == 1


def test_the_goal_and_the_criteria_outlast_a_kill_and_sheets_take_over(folder):
    (folder.path / "criteria.txt").write_bytes("Nur Ärzte,\r\nbitte.".encode("utf-16"))
    client = folder.serve("--criteria", "criteria.txt")
    client.answer(folder.table.y, 12)
    left = client.case()
    client.ask("aim", goal="find", recall=0.9)
    folder.servers[0].kill()
    client = folder.serve()
    assert client.ask("setup")["criteria"] == "Nur Ärzte,\nbitte."
    assert client.ask("status")["recall"] == 0.9
    folder.stop()

    summary = json.loads(folder.run("review", "out", "--rows", "5", "--json"))
    assert [own["goal"] for own in summary["review"]["history"]] == ["estimate", "find"]
    sheets = [pd.read_csv(folder.path / sheet) for sheet in summary["sheets"]]
    assert [len(sheet) for sheet in sheets] == [1, 5]
    assert sheets[0].id[0] == left["id"]
    folder.run("run", "out/pipeline.yaml", "--out", "again")
    assert json.loads((folder.path / "again/summary.json").read_text())["review"]["checked"] == 12


def test_a_fit_beside_the_screen_is_followed_and_not_overwritten(folder):
    client = folder.serve()
    client.answer(folder.table.y, 5)
    folder.fit("--id", "id", "--method", "elkan_noto")
    client.answer(folder.table.y, 5)
    summary = folder.stop()
    assert (summary["method"], summary["review"]["checked"]) == ("elkan_noto", 10)


def test_a_status_that_is_set_for_the_screens_finds_is_left_out(folder):
    folder.table["status"] = folder.table.index % 2
    folder.fit("--id", "id")
    rows = [case["row"] for case in folder.serve("--goal", "find").answer(folder.table.y, 80)]
    folder.stop()
    folder.table.loc[folder.table.index.isin(rows) & (folder.table.y == 1), "status"] = 1
    folder.fit("--id", "id")
    notices = json.loads((folder.path / "out/summary.json").read_text())["notices"]
    assert [own["column"] for own in notices if own["code"] == "follows_review"] == ["status"]


def test_a_sampled_table_is_reviewed_and_searched_whole(folder):
    folder.table = people(600_000)
    folder.fit("--id", "id", "--memory", "256MB", "--method", "naive", "--set", "report=false")
    assert "sample" in json.loads((folder.path / "out/summary.json").read_text())
    client = folder.serve("--goal", "find")
    for case in client.answer(folder.table.y, 5):
        assert float(case["rows"][0]["cells"][0]) == folder.table.a[case["row"]] > 4
    last = folder.table[folder.table.s == 0].iloc[-1]
    [line] = client.ask("search", query=last.id)["cases"]
    client.ask("answer", **{**line, "verdict": "yes"})
    assert "sample" in client.post("aim", goal="find", recall=0.9)[1]
    assert folder.stop()["review"]["checked"] == 6
    assert last.id in (folder.path / "out/found.csv").read_text()


def test_pythons_review_opens_the_screen_and_takes_its_answers(tmp_path):
    table = people()
    review = Review(PUClassifier(), table[["a", "b", "id"]], table.s, id="id")
    sheet = review.draw(10)
    review.answer(sheet.assign(verified=table.y[sheet.index]))
    before = pickle.dumps(review)
    with review.serve(tmp_path / "kept") as screen:
        client = Client(screen.url)
        cases = client.answer(table.y, 20)
        assert [column["name"] for column in cases[0]["columns"]] == ["a", "b"]
        assert all(case["id"] == table.id[case["row"]] for case in cases)
        assert client.send("GET", client.link.path + "export.csv")[1].count("\n") == len(table) + 1
        with pytest.raises(InputError, match="close that first"):
            review.draw(5)
    assert review.summary["review"]["checked"] == 30
    rows = [case["row"] for case in cases]
    assert list(review.p_hidden[rows]) == list(table.y[rows])
    assert not {*review.draw(100).index} & {*rows, *sheet.index}

    # A program that died finds the answers in the folder.
    revived = pickle.loads(before)
    revived.serve(tmp_path / "kept").close()
    assert revived.summary["review"]["checked"] == 30
    with pytest.raises(InputError, match="secret"):
        revived.serve(tmp_path / "kept", secret="short")
    criteria = tmp_path / "\N{FILE FOLDER}.txt"
    criteria.write_text("Adults only.")
    revived.serve(tmp_path / "kept", criteria=criteria).close()


def test_pythons_screen_does_not_replace_the_study_of_a_file(folder, tmp_path):
    table = people()
    review = Review(PUClassifier("naive"), table[["a", "b", "id"]], table.s, id="id")
    pipeline = next(tmp_path.glob("*/pipeline.yaml"))
    before = pipeline.read_text()
    with pytest.raises(InputError, match="give another folder"):
        review.serve(pipeline.parent)
    assert pipeline.read_text() == before


class Largest(Chooser):
    """Takes the rows with the highest scores, on the desk's own thread."""

    def choose(self, open):
        return np.where(open.p_hidden >= np.sort(open.p_hidden)[-100], np.inf, 1)


def test_a_chooser_in_python_deals_and_an_open_screen_ends_with_the_program(tmp_path):
    table = people()
    review = Review(
        PUClassifier(settings={"review.chooser": Largest()}), table[["a", "b"]], table.s
    )
    with review.serve(tmp_path / "kept") as screen:
        cases = Client(screen.url).answer(table.y, 20)
    assert sum(table.y[case["row"]] for case in cases) >= 17

    script = f"""from test_server import *
table = people()
screen = Review(PUClassifier(), table[["a", "b"]], table.s).serve({str(tmp_path / "left")!r})
Client(screen.url).answer(table.y, 3)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads((tmp_path / "left/summary.json").read_text())["review"]["checked"] == 3
