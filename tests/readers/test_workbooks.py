"""Workbooks as people lay them out, written by openpyxl."""

import datetime
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from conftest import attempt, inspect, needs, refusal, run

pytestmark = needs("excel")

TABLE = [["id", "age", "dose", "s"], ["a", 31, 1.234, 1], ["b", 47, 2.125, 0], ["c", 52, 3.5, 0]]


def save(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save("t.xlsx")


def test_titles_margins_totals_and_notes_are_not_data():
    above = [["Clinic visits\nin 2024"], [], *TABLE]
    rows = [*above, ["Total", 130, 6.859, 1], [], ["Source: the register of the clinic"]]
    save({"Visits": [[None, *row] for row in rows]})
    found = run("propense inspect t.xlsx --label s --id id")
    assert (found["sheet"], found["header_line"], found["rows"]) == ("Visits", 3, 3)
    assert [column["name"] for column in found["columns"]] == TABLE[0]
    assert found["columns"][2]["min"] == 1.234
    assert len(found["warnings"]) == 2
    assert run("propense inspect t.xlsx --skip 2")["header_line"] == 3


def test_a_problem_names_the_row_of_the_sheet():
    save({"A": [["id", "age\n(years)"], ["a", 31], [], ["b", 47], ["c", 50], ["d", "old"]]})
    assert "t.xlsx:6: column 'age" in refusal("propense inspect t.xlsx --numeric 'age\n(years)'")


def test_the_sheet_is_the_named_one_or_the_one_with_the_named_columns():
    sheets = {"Old": TABLE[:2], "Read me": [["About this file"]], "Data": TABLE, "Empty": []}
    save(sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    found = run("propense inspect t.xlsx --label s --id id")
    assert found["rows"] == 3
    assert found["warnings"] == [
        "the sheet 'Data' was read, and not 'Read me'; --sheet chooses one"
    ]
    assert run("propense inspect t.xlsx --sheet old")["rows"] == 1
    assert "the workbook has 'Old', 'Read me'" in refusal("propense inspect t.xlsx --sheet Dat")
    assert "--sheet chooses another" in refusal("propense inspect t.xlsx --label absent")
    assert "it is empty" in refusal("propense inspect t.xlsx --sheet Empty")


def test_text_with_decimal_commas_never_turns_real_numbers_into_thousands():
    save({"A": [["real", "typed"], [1.234, "0,5"], [2.125, "1,75"], [3, "2,25"]]})
    for flags in "", "--decimal comma":
        columns, _ = inspect(f"t.xlsx {flags}")
        assert (columns["real"]["min"], columns["typed"]["min"]) == (1.234, 0.5)


def test_na_is_a_word_among_codes_or_beside_blanks_and_otherwise_missing():
    cells = {
        "country": ["NA", "ZA", "BW", "NA"],
        "region": ["NA", "Europe", None, "Asia"],
        "colour": ["NA", "red", "blue", "red"],
        "answer": ["NA", "YES", "NO", "NO"],
        "age": ["NA", 31, None, 47],
    }
    save({"A": [list(cells), *zip(*cells.values())]})
    columns, _ = inspect("t.xlsx")
    assert [columns[name]["missing"] for name in cells] == [0, 1, 1, 1, 2]
    assert [columns[name].get("levels") for name in cells] == [3, 3, 2, 2, None]
    assert inspect("t.xlsx --missing NA")[0]["country"]["missing"] == 2
    assert inspect("t.xlsx --strata country")[0]["country"]["role"] == "strata"


def test_a_model_reads_na_in_a_workbook_as_it_did_in_training(patients):
    table = patients[["id", "s"]].assign(country=["NA", "ZA", "BW", "ZA"] * (len(patients) // 4))
    table.to_excel("t.xlsx", index=False)
    table.to_csv("t.csv", index=False)
    for trained in "t.csv", "t.xlsx":
        run(f"propense fit {trained} --label s --id id --method naive --no-report --out out")
        for scored in "t.csv", "t.xlsx":
            done = attempt(f"propense predict out/model.propense {scored} --out p.csv")
            assert (done.returncode, done.stderr.count("warning")) == (0, 0)
            assert pd.read_csv("p.csv").p_positive.equals(pd.read_csv("out/scores.csv").p_positive)


def test_what_a_sheet_shows_and_does_not_store_gets_a_warning():
    rows = [["ward", "twice", "age"], ["east", "=C2*2", 31], [None, "=C3*2", 47]]
    save({"A": rows}, lambda book: book["A"].merge_cells("A2:A3"))
    _, warnings = inspect("t.xlsx")
    assert "formulas such as that in B2" in warnings
    assert "cells such as A2:A3 are merged" in warnings


def rewrite(*changes):
    with zipfile.ZipFile("t.xlsx") as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    with zipfile.ZipFile("t.xlsx", "w") as book:
        for name, text in parts.items():
            for old, new in changes:
                text = re.sub(old, new, text)
            book.writestr(name, text)


@pytest.mark.parametrize(
    ("changes", "missing"),
    [
        ([], 2),
        ([("<calcPr[^>]*>", "")], 2),
        ([(' fullCalcOnLoad="1"', "")], 0),
        (
            [
                (' fullCalcOnLoad="1"', ""),
                ("</sheetData>", r'\g<0><sheetCalcPr fullCalcOnLoad="1"/>'),
            ],
            2,
        ),
    ],
)
def test_a_zero_that_was_never_calculated_is_missing(changes, missing):
    save({"A": [["kg", "twice"], [60, "=A2*2"], [61, "=A3*2"], [0, 0]]})
    rewrite(("<v ?/>|<v></v>", "<v>0</v>"), *changes)
    columns, warnings = inspect("t.xlsx")
    assert (columns["twice"]["missing"], columns["kg"]["missing"]) == (missing, 0)
    assert ("without their results" in warnings) == (missing > 0)


def test_days_and_times_are_read_however_they_are_stored():
    day, time = datetime.date(2015, 4, 8), datetime.time(8, 30)
    rows = [[None, None, day], ["hired", "at", "pay"], [42005, time, 42005], [day, time, 43000]]
    for is_iso in False, True:
        save({"A": rows}, lambda book, is_iso=is_iso: setattr(book, "iso_dates", is_iso))
        rewrite(("</worksheet>", r'<controls xmlns:x="x"><x:row>2</x:row></controls>\g<0>'))
        columns, _ = inspect("t.xlsx --skip 1")
        assert (columns["hired"]["min"], columns["hired"]["max"]) == ("2015-01-01", "2015-04-08")
        assert (columns["at"]["max"], columns["pay"]["max"]) == (30_600, 43_000)


def test_a_lost_format_is_made_up_for_but_a_stray_one_makes_no_dates_of_amounts():
    rows = [[datetime.time(6, 0) if k % 2 else 0.5, 30_000 + k] for k in range(40)]
    rows[7][1] = datetime.date(2015, 4, 8)
    save({"A": [["at", "pay"], *rows]})
    assert "column 'pay': it has numbers such as 30000" in refusal("propense inspect t.xlsx")
    columns, _ = inspect("t.xlsx --ignore pay")
    assert (columns["at"]["min"], columns["at"]["max"]) == (21_600, 43_200)


def test_formulas_that_are_filled_down_add_no_rows():
    typed = [[f"c{k}", 60 + k, f"=B{k + 2}*2"] for k in range(20)]
    save({"A": [["id", "kg", "twice"], *typed, *[[None, None, "=B99*2"]] * 20]})
    rewrite(("<v ?/>|<v></v>", "<v>1</v>"), (' fullCalcOnLoad="1"', ""))
    found = run("propense inspect t.xlsx")
    assert found["rows"] == 20
    assert "rows such as 22 were skipped" in " ".join(found["warnings"])
    save({"A": [["id", "twice"], [1, "=A2*2"], *[["=A2+1", "=A2*2"]] * 20]})
    rewrite(("<v ?/>|<v></v>", "<v>1</v>"), (' fullCalcOnLoad="1"', ""))
    assert run("propense inspect t.xlsx")["rows"] == 21


def test_dates_that_a_spreadsheet_has_half_converted_are_refused():
    save({"A": [["seen"], ["29/01/2023"], [datetime.date(2023, 1, 2)]]})
    assert "swapped their day and month" in refusal("propense inspect t.xlsx")


def test_a_workbook_that_unpacks_too_far_is_refused():
    save({"A": TABLE})
    with (
        zipfile.ZipFile("t.xlsx") as sound,
        zipfile.ZipFile("large.xlsx", "w", zipfile.ZIP_DEFLATED) as large,
    ):
        for name in sound.namelist():
            padding = b" " * (300 << 20) if "sheet1" in name else b""
            large.writestr(name, sound.read(name) + padding)
    assert "unpacks to more than 256 MB" in refusal("propense inspect large.xlsx")


def test_the_positives_may_be_another_sheet_of_the_workbook(patients):
    with pd.ExcelWriter("t.xlsx") as book:
        patients.drop(columns="s").to_excel(book, sheet_name="All", index=False)
        patients.id[patients.s == 1].to_excel(book, sheet_name="Cases", index=False)
        patients.id[:30].to_excel(book, sheet_name="Early", index=False)
    fit = "propense fit t.xlsx --sheet All --id id --method joint --no-report"
    found = run(f"{fit} --positives t.xlsx --positives-sheet Cases")
    assert found["labeled"] == patients.s.sum()
    assert "which is not given" in refusal(f"{fit} --label id --positives-sheet Cases")
    save({"Early": [["id"], *[[id] for id in patients.id[:30]]], "Late": [["id"], ["00399"]]})
    found = run("propense fit t.csv --ignore s --id id --no-report --positives t.xlsx")
    assert "not 'Late'; --positives-sheet chooses one" in " ".join(found["warnings"])


@pytest.fixture
def sheet(patients):
    """The first sheet of a review, as a spreadsheet opens it: its ids have lost their zeros."""
    patients.to_excel("t.xlsx", index=False, sheet_name="People")
    run("propense fit t.xlsx --sheet People --label s --id id --method joint --out out")
    run("propense review out --rows 20")
    return pd.read_csv("out/review/round-1.csv").assign(verified=[True] * 5 + [False] * 15)


def test_answers_may_be_saved_as_a_workbook_beside_the_sheet_or_in_its_place(sheet):
    sheet.to_excel("out/review/round-1.xlsx", index=False)
    review = run("propense review out")["review"]
    assert (review["checked"], review["found"]) == (20, 5)
    Path("out/review/round-1.csv").unlink()
    sheet.assign(verified=["yes"] * 6 + ["no"] * 14).to_excel("out/review/round-1.xlsx")
    assert run("propense review out")["review"]["found"] == 6
    assert not Path("out/review/round-1.csv").exists()


def test_two_forms_of_a_sheet_must_agree_and_others_are_not_passed_over(sheet):
    sheet.to_csv("out/review/round-1.csv", index=False)
    Path("out/review/round-1.ods").write_text("")
    assert "round-1.ods: is not read" in " ".join(run("propense review out")["warnings"])
    sheet.assign(verified="unsure").to_csv("out/review/round-1.csv", index=False)
    sheet.assign(verified="no").to_excel("out/review/round-1.xlsx", index=False)
    message = refusal("propense review out")
    assert "round-1.xlsx" in message
    assert "has another answer in " in message
    assert "round-1.csv" in message


def test_the_answers_are_found_on_whichever_tab_holds_them(sheet):
    def save_tabs(first):
        with pd.ExcelWriter("out/review/round-1.xlsx") as book:
            first.to_excel(book, sheet_name="Original", index=False)
            sheet.to_excel(book, sheet_name="Filled", index=False)

    save_tabs(sheet.assign(verified=None))
    assert run("propense review out")["review"]["found"] == 5
    save_tabs(sheet)
    assert "'Original' and 'Filled' both hold answers" in refusal("propense review out")


def test_a_sheet_from_elsewhere_is_read_in_the_form_that_is_named(sheet):
    sheet[["id"]][:9].assign(verified=None).to_csv("a.csv", index=False)
    pd.read_csv("a.csv").assign(verified="no").to_excel("a.xlsx", index=False)
    fit = "propense fit t.csv --label s --id id --method joint --verified-sheets"
    assert "a.xlsx: holds answers too" in " ".join(run(f"{fit} a.csv")["warnings"])
    assert run(f"{fit} a.xlsx")["review"]["checked"] == 9
