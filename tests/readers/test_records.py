"""RIS and MEDLINE as databases write them, JSON Lines, and folders of Parquet parts."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import attempt, inspect, needs, refusal, run

DATABASES = """Provider: A publisher
Content:text/plain; charset="UTF-8"

1.
TY  - JOUR
T1  - Cutting hedges in <i>wet</i> summers: a trial
A1  - Öz, A.
A1  - Birch, B.
Y1  - 2010//
N2  - First part
HIV - not a tag
DO  - https://doi.org/10.1000/AB.1
N1  - ASReview_relevant
ER  -
Link to the full text

TY  - JOUR
TI  - Cutting Hedges in Wet Summers \u2013 A Trial.
PY  - 2011
C1  - mine
ER  -

TY  - JOUR
TI  - Editorial
AU  - Cedar, C.
PY  - 2010
DO  - 10.1000/volume
ER  -

TY  - JOUR
TI  - Editorial
AU  - Dogwood, D.
PY  - 2010
ER  -

TY  - CONF
TI  - Another talk of that volume
DO  - 10.1000/volume
ER  -
"""

PUBMED = """
PMID- 101
DP  - 2010 Jan-Feb
TI  - Cutting hedges in wet summers: a
      trial.
LID - S0140(10)1/2 [pii]
LID - 10.1000/ab.1 [doi]
AB  - BACKGROUND: Hedges grow. AIM - to
      cut them.
FAU - Oz, Ann
AU  - Oz A
JT  - Hedges

PMID- 102
DP  - 2012
BTI - A book of hedges
SO  - Hedge Press; 2012.
"""


def cells(file, flags=""):
    """The table as Propense read it, with a label that it has added."""
    Path("seed.csv").write_text("doi\n10.1000/AB.1\n")
    run(f"propense fit {file} --positives seed.csv --method naive --no-report --out fit {flags}")
    run("propense export fit --out rows.csv")
    return pd.read_csv("rows.csv", dtype=str, keep_default_na=False)


def papers(numbers):
    rng = np.random.default_rng(0)
    topics = [["hedge", "shears", "privet", "clipping"], ["river", "trout", "gravel", "flood"]]
    abstracts = [" ".join(rng.choice(topics[min(k % 5, 1)], 6)) for k in range(200)]
    return "".join(
        f"TY  - JOUR\nTI  - Study {k} of the countryside\nAB  - {abstracts[k]}\nER  - \n\n"
        for k in numbers
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_ris_has_a_row_for_each_reference_and_a_name_for_each_paper(encoding):
    Path("t.txt").write_text(DATABASES + papers(range(40)), encoding, newline="\r\n")
    rows = cells("t.txt", "--show c1")
    first = rows.iloc[0]
    assert (first.authors, first.year, first.doi) == ("Öz, A.; Birch, B.", "2010", "10.1000/ab.1")
    assert (first.abstract, first.included) == ("First part HIV - not a tag", "yes")
    assert list(rows.C1[:3]) == ["", "mine", ""]
    assert list(rows.reference.duplicated()[:5]) == [False, True, False, False, False]
    assert list(rows.labeled[:3]) == ["1", "1", "0"]
    assert len(rows) == 45


def test_medline_is_read_alone_or_joined_to_ris():
    Path("t.nbib").write_text(PUBMED)
    assert run("propense inspect t.nbib")["format"] == "medline"
    columns, _ = inspect("t.nbib --format medline --id pmid")
    assert [columns[name]["type"] for name in ("title", "abstract")] == ["text", "text"]
    assert columns["reference"]["role"] == "group"
    Path("t.txt").write_text(PUBMED + DATABASES + papers(range(40)))
    rows = cells("t.txt")
    assert list(rows.iloc[0][["title", "abstract", "authors", "year", "journal", "doi"]]) == [
        "Cutting hedges in wet summers: a trial.",
        "BACKGROUND: Hedges grow. AIM - to cut them.",
        "Oz, Ann",
        "2010",
        "Hedges",
        "10.1000/ab.1",
    ]
    assert rows.title[1] == "A book of hedges"
    assert list(rows.labeled[:5]) == ["1", "0", "1", "1", "0"]


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        (("Ash, A.", "", ""), ("Birch, B.", "", ""), False),
        (("Müller, A.", "", ""), ("Mueller A", "", ""), True),
        (("Ash, A.", "10.1/v", " in wet years"), ("Birch, B.", "10.1/v", " in dry years"), False),
        (("Ash, A.", "10.1/a(1)", ""), ("Ash A", "https://doi.org/10.1/a%281%29", ""), True),
        (("Ash, A.", "", " &amp; elm"), ("Ash A", "", " & elm"), True),
    ],
)
def test_papers_with_like_titles_are_one_unless_their_authors_differ(first, second, is_one):
    pair = "".join(
        f"TY  - JOUR\nTI  - The growth of hedges of yew{more}\nAU  - {author}\nDO  - {doi}\nER  -\n"
        for author, doi, more in (first, second)
    )
    Path("t.ris").write_text(pair + DATABASES + papers(range(40)), "utf-8")
    names = cells("t.ris").reference
    assert (names[0] == names[1]) == is_one


def test_a_decision_on_one_copy_labels_the_paper():
    Path("t.ris").write_text(DATABASES)
    assert inspect("t.ris --label included")[0]["included"]["positive"] == 2


def test_references_that_are_cut_short_or_absent_are_refused():
    Path("t.ris").write_text(DATABASES[:-10])
    assert "cut short" in refusal("propense inspect t.ris")
    Path("t.csv").write_text('a,b\n1,"x\nTY  - JOUR"\n')
    assert run("propense inspect t.csv")["format"] == "csv"
    Path("t.csv").write_text("a,b\n1,2\n")
    assert "no references" in refusal("propense inspect t.csv --format ris")


def test_a_search_is_screened_from_its_known_papers():
    Path("all.ris").write_text(papers([*range(150), *range(150)]))
    Path("known.ris").write_text(papers(range(0, 50, 5)))
    assert run("propense fit all.ris --positives known.ris --out fit")["labeled"] == 20
    run("propense review fit --rows 10 --goal find")
    sheet = pd.read_csv("fit/review/round-1.csv")
    assert sheet.title.is_unique
    is_about_hedges = sheet.title.str.split().str[1].astype(int) % 5 == 0
    assert is_about_hedges.sum() >= 8
    sheet.assign(verified=is_about_hedges).to_csv("fit/review/round-1.csv", index=False)
    assert run("propense review fit")["review"]["checked"] == len(sheet)
    Path("new.ris").write_text(papers([160, 161]))
    assert attempt("propense predict fit new.ris --out new.csv").returncode == 0
    hedges, rivers = pd.read_csv("new.csv").p_positive
    assert hedges > rivers


def test_json_lines_keep_their_types():
    rows = [
        {"id": 2**63 + 1, "land": "NA", "code": "1.10", "at": {"x": 1.5}, "tags": ["a", "b"]},
        {},
        {"code": "1.1", "land": None, "at": {"x": float("nan")}, "day": "2024-01-31", "ok": True},
    ]
    Path("t.txt").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    assert run("propense inspect t.txt")["rows"] == 3
    found, _ = inspect("t.txt --categorical id")
    assert found["id"]["commonest"] == [str(2**63 + 1)]
    assert (found["land"]["commonest"], found["land"]["missing"]) == (["NA"], 2)
    assert (found["code"]["levels"], found["at.x"]["max"], found["at.x"]["missing"]) == (2, 1.5, 2)
    assert (found["tags"]["commonest"], found["day"]["type"]) == (["a; b"], "date")
    for line, cause in [('{"a": 1', "one whole"), ("[1]", "an object"), ('{"a":1,"a":2}', "twice")]:
        Path("t.txt").write_text('{"a": 1}\n\n' + line)
        message = refusal("propense inspect t.txt")
        assert "line 3" in message
        assert cause in message


def as_lines(table):
    table.to_json("table", orient="records", lines=True, date_format="iso")


def as_parts(table):
    Path("table").mkdir()
    Path("table/_SUCCESS").touch()
    Path("table/.part.0.parquet.crc").write_text("x")
    for k in range(20):
        table[20 * k : 20 * k + 20].to_parquet(f"table/part.{k}.parquet")


@pytest.mark.parametrize("write", [as_lines, pytest.param(as_parts, marks=needs("parquet"))])
def test_the_whole_job_gives_what_csv_gives(patients, write):
    write(patients)
    for file, out in ("t.csv", "a"), ("table", "b"):
        run(f"propense fit {file} --label s --id id --method joint --no-report --out {out}")
        run(f"propense review {out} --rows 20")
        sheet = pd.read_csv(f"{out}/review/round-1.csv", dtype=str)
        sheet.assign(verified=sheet.age > "60").to_csv(f"{out}/review/round-1.csv", index=False)
        assert run(f"propense review {out}")["review"]["checked"] == 20
        run(f"propense export {out} --out {out}.csv")
        assert attempt(f"propense predict a {file} --out {out}-new.csv").returncode == 0
    for name in "{}/scores.csv", "{}.csv", "{}-new.csv":
        assert Path(name.format("a")).read_text() == Path(name.format("b")).read_text()


@needs("parquet")
def test_the_folders_of_a_partitioned_table_are_columns():
    table = pd.DataFrame(
        {"x": [1.5, 2.5, 3.5, 4.5], "year": [2020, 2021] * 2, "land": ["NA", "a/b c", None, "NA"]}
    )
    table.to_parquet("t", partition_cols=["year", "land"])
    found, _ = inspect("t")
    assert (found["year"]["min"], found["year"]["max"], found["x"]["max"]) == (2020, 2021, 4.5)
    assert (found["land"]["commonest"], found["land"]["missing"]) == (["NA", "a/b c"], 1)
    pd.DataFrame({"new": [1.0], "x": [9.0]}).to_parquet("t/late.parquet")
    found, warnings = inspect("t")
    assert (found["x"]["max"], found["new"]["missing"]) == (9, 4)
    assert "some parts lack" in warnings
    Path("t/late.parquet").write_bytes(b"PAR1")
    assert "late.parquet: the Parquet file is damaged" in refusal("propense inspect t")
    Path("t/_delta_log").mkdir()
    assert "rows that were deleted" in refusal("propense inspect t")
