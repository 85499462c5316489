"""Files that pandas, pyarrow and pyreadstat wrote."""

import datetime
import decimal
import gzip
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from conftest import BUILD, attempt, inspect, needs, refusal, run


def stata(version):
    return lambda table: table.to_stata("t.bin", version=version, write_index=False)


def workbook(table):
    with open("t.bin", "wb") as file:
        table.to_excel(file, index=False, engine="openpyxl")


WRITERS = {
    "xlsx": ("excel", workbook),
    "dta 114": ("stata", stata(114)),
    "dta 118": ("stata", stata(118)),
    "sav": ("spss", lambda table: pyreadstat.write_sav(table, "t.bin", row_compress=True)),
    "zsav": ("spss", lambda table: pyreadstat.write_sav(table, "t.bin", compress=True)),
    "xpt": ("sas", lambda table: pyreadstat.write_xport(table, "t.bin")),
    "parquet": (
        "parquet",
        lambda table: table.to_parquet("t.bin", row_group_size=150, write_page_checksum=True),
    ),
}
every_format = pytest.mark.parametrize(
    ("reader", "write"),
    [pytest.param(*pair, id=name, marks=needs(pair[0])) for name, pair in WRITERS.items()],
)


@every_format
def test_the_same_table_gives_the_same_scores(patients, reader, write):
    write(patients)
    assert run("propense inspect t.bin")["format"] == reader
    for name in "csv", "bin":
        run(f"propense fit t.{name} --label s --id id --method joint --no-report --out {name}")
        assert attempt(f"propense predict csv t.{name} --out {name}/new.csv").returncode == 0
    for result in "scores.csv", "new.csv":
        assert Path("bin", result).read_text() == Path("csv", result).read_text()
    # The list has the cells as they were written, and pandas writes 6 as 6.0.
    pd.testing.assert_frame_equal(pd.read_csv("bin/hidden.csv"), pd.read_csv("csv/hidden.csv"))


@every_format
def test_a_file_may_be_piped_or_packed(patients, reader, write):
    write(patients)
    Path("t.gz").write_bytes(gzip.compress(Path("t.bin").read_bytes()))
    expected = inspect("t.csv --id id")
    assert inspect("t.gz --id id") == expected
    assert run("cat t.bin | propense inspect - --id id")["columns"] == list(expected[0].values())


@every_format
def test_a_file_that_is_cut_short_is_refused(patients, reader, write):
    write(patients)
    whole = Path("t.bin").read_bytes()
    for size in 201, len(whole) // 2 + 1, len(whole) * 9 // 10 + 1:
        Path("cut.bin").write_bytes(whole[:size])
        assert "cut.bin: " in refusal("propense inspect cut.bin")


@every_format
def test_damage_never_brings_the_host_down(patients, reader, write):
    write(patients.head(40))
    whole, rng = np.fromfile("t.bin", np.uint8), np.random.default_rng(0)
    statuses = set()
    for _ in range(12):
        damaged = whole.copy()
        damaged[rng.integers(32, len(whole), 20)] = rng.integers(0, 256, 20)
        damaged.tofile("bad.bin")
        statuses.add(attempt("propense inspect bad.bin >/dev/null 2>&1").returncode)
    assert 2 in statuses
    assert statuses <= {0, 2}


def test_a_build_without_the_reader_says_how_to_export(patients):
    shutil.copytree(BUILD / "lib", "bare/lib", ignore=shutil.ignore_patterns("readers", "plugins"))
    Path("bare/share").symlink_to(BUILD / "share")
    Path("bare/bin").mkdir()
    shutil.copy(BUILD / "bin/propense", "bare/bin")
    patients.to_parquet("t.parquet")
    message = refusal("bare/bin/propense inspect t.parquet")
    assert "export it as CSV" in message
    assert "without the reader 'parquet'" in message


@pytest.fixture
def survey():
    """An SPSS file with all that a survey declares."""
    table = pd.DataFrame(
        {
            "sex": [1, 2, 2, 1, 2, 9],
            "age": [31, 45, 85, 998, 999, 52],
            "job": [1, 2, 3, 1, 2, 4],
            "s": [1, 2, 2, 1, 2, 2],
        }
    )
    labels = {
        "sex": {1: "Male", 2: "Female", 9: "Refused"},
        "age": {85: "85 or older", 998: "Refused"},
        "job": {1: "N/A", 2: "Other", 3: "Other", 4: "Nurse"},
        "s": {1: "Yes", 2: "No"},
    }
    missing = {"sex": [9], "age": [{"lo": 999, "hi": 2000}]}
    pyreadstat.write_sav(table, "t.sav", variable_value_labels=labels, missing_ranges=missing)


@needs("spss")
def test_labels_are_categories_and_declared_codes_are_missing(survey):
    columns, warnings = inspect("t.sav --label s")
    assert (columns["sex"]["commonest"], columns["sex"]["missing"]) == (["Female", "Male"], 1)
    assert columns["job"]["commonest"] == ["N/A", "Other (2)", "Nurse", "Other (3)"]
    assert columns["s"]["positive"] == 2
    assert (columns["age"]["max"], columns["age"]["missing"]) == (998, 1)
    assert "only some values have labels in 'age'" in warnings


@needs("spss")
def test_the_flags_of_that_warning_work(survey):
    columns, warnings = inspect("t.sav --missing refused,4 --numeric age,sex")
    assert (columns["age"]["max"], columns["age"]["missing"]) == (85, 2)
    assert columns["sex"]["max"] == 2
    assert columns["job"]["missing"] == 1
    assert "labels" not in warnings
    assert "85 or older" in inspect("t.sav --categorical age")[0]["age"]["commonest"]


@needs("spss")
@pytest.mark.parametrize(
    ("codes", "labels", "flags", "positives"),
    [
        ([2, 1, 1, 9], {1: "No", 2: "Yes"}, "--positive Yes", 1),
        ([2, 1, 1, 9], {1: "No", 2: "Yes"}, "--positive 2", 1),
        ([2, 1, 1, 1], {1: "No", 2: "Yes"}, "--positive 2", 1),
        ([1, 0, 0, 0], {0: "Control", 1: "Case"}, "", 1),
        ([1, 0, 0, 0], {0: "Control", 1: "Case"}, "--positive control", 3),
        ([1, 0, 0, 0], {0: "Yes", 1: "No"}, "", 3),
    ],
)
def test_a_positive_is_named_by_its_code_or_its_label(codes, labels, flags, positives):
    table = pd.DataFrame({"s": codes, "w": [1, 2, 2, 1], "x": [0.5, 1, 3, 2]})
    labels = {"s": labels, "w": {1: "one", 2: "two"}}
    pyreadstat.write_sav(table, "t.sav", variable_value_labels=labels)
    columns, warnings = inspect(f"t.sav --label s --weight w {flags}")
    assert columns["s"]["positive"] == positives
    assert ("'Case', was taken for yes" in warnings) == (positives == 1 and not flags)


@needs("stata")
def test_positives_with_codes_are_not_stacked_on_a_table_with_labels(patients):
    table = patients[["age"]].assign(sex=np.arange(len(patients)) % 2)
    table.to_stata("t.dta", write_index=False, value_labels={"sex": {0: "Male", 1: "Female"}})
    table[patients.s == 1].to_csv("cases.csv", index=False)
    fit = "propense fit t.dta --positives cases.csv --method joint --no-report"
    assert "column 'sex': the positives have values such as '0'" in refusal(fit)
    assert run(f"{fit} --numeric sex")["labeled"] == patients.s.sum()


@needs("stata")
def test_a_new_file_is_read_as_the_model_took_its_columns(patients):
    patients["grade"] = np.arange(len(patients)) % 3
    labels = {"age": {patients.age[0]: "Top code"}, "grade": {0: "low", 1: "mid", 2: "high"}}
    patients.to_stata("t.dta", write_index=False, value_labels=labels, version=118)
    run("propense fit t.dta --label s --id id --method joint --no-report --out fit")
    # Here every age has a label.
    patients.head(1).to_stata("one.dta", write_index=False, value_labels=labels, version=118)
    scores = [attempt(f"propense predict fit {name}.dta --out -").stdout for name in ("one", "t")]
    assert scores[0].count("\n") == 2
    assert scores[1].startswith(scores[0])


@needs("stata")
def test_stata_has_its_own_clocks_and_missing_codes():
    days = pd.to_datetime(["1959-07-02", "2024-10-09"])
    units = ["td", "tc", "tw", "tm", "tq", "th"]
    table = pd.DataFrame(dict.fromkeys(units, days) | {"small": np.float32([0.1, 0.7])})
    table.to_stata("t.dta", write_index=False, convert_dates={unit: unit for unit in units})
    columns, _ = inspect("t.dta")
    starts = ["2024-10-09", "2024-10-09", "2024-10-07", "2024-10-01", "2024-10-01", "2024-07-01"]
    assert [columns[unit]["max"] for unit in units] == starts
    assert columns["tq"]["min"] == "1959-07-01"
    assert columns["small"]["min"] == 0.1
    tagged = pd.DataFrame({"x": [1.5, "a", "b", 2.5]})
    pyreadstat.write_dta(tagged, "m.dta", missing_user_values={"x": ["a", "b"]})
    assert run("propense inspect m.dta")["rows"] == 4
    assert inspect("m.dta")[0]["x"]["missing"] == 2


@needs("stata")
def test_an_old_stata_file_takes_its_encoding_from_the_flag():
    word = "да".encode("cp1251").decode("latin-1")
    pd.DataFrame({"said": [word, word]}).to_stata("t.dta", version=114, write_index=False)
    assert inspect("t.dta --encoding windows-1251")[0]["said"]["commonest"] == ["да"]


@needs("spss")
def test_a_portable_file_is_read():
    pyreadstat.write_por(pd.DataFrame({"AGE": [31.5, 47], "CITY": ["Oslo", "Rome"]}), "t.por")
    columns, _ = inspect("t.por")
    assert (columns["AGE"]["min"], columns["CITY"]["levels"]) == (31.5, 2)


@needs("sas")
def test_a_second_table_in_a_transport_file_is_not_read_as_rows():
    pyreadstat.write_xport(pd.DataFrame({"x": [1.0, 2.0]}), "t.xpt", file_format_version=5)
    one = Path("t.xpt").read_bytes()
    assert run("propense inspect t.xpt")["rows"] == 2
    Path("t.xpt").write_bytes(one + one[240:])
    assert "several tables" in refusal("propense inspect t.xpt")


@needs("parquet")
def test_every_type_of_parquet_column():
    night = datetime.datetime.fromisoformat("2024-01-31T23:30-05:00")
    columns = {
        "key": pa.array([2**63 + 1, 2**63 + 2], pa.uint64()),
        "half": pa.array(np.float16([0.5, 2])),
        "money": pa.array([decimal.Decimal("1.250"), None]),
        "flag": [True, None],
        "day": [datetime.date(1960, 2, 29), None],
        "moment": pa.array([night, None], pa.timestamp("ns", "America/New_York")),
        "wait": [datetime.timedelta(minutes=2), None],
        "clock": [datetime.time(1, 0), None],
        "factor": pa.array(["1", "2"]).dictionary_encode(),
        "raw": [b"text", b"\xff\x00"],
        "tags": [["a"], []],
        "nothing": pa.nulls(2),
    }
    pq.write_table(pa.table(columns), "t.parquet")
    found, warnings = inspect("t.parquet --categorical key")
    assert found["key"]["commonest"] == [str(2**63 + 1), str(2**63 + 2)]
    least = {name: found[name]["min"] for name in ("half", "money", "wait", "clock")}
    assert least == {"half": 0.5, "money": 1.25, "wait": 120, "clock": 3600}
    assert (found["day"]["min"], found["moment"]["min"]) == ("1960-02-29", "2024-02-01")
    assert (found["flag"]["commonest"], found["flag"]["missing"]) == (["true"], 1)
    assert found["factor"]["type"] == "category"
    assert found["raw"]["commonest"] == ["FF00", "text"]
    assert "read as empty: 'tags'" in warnings


@needs("parquet")
def test_the_far_dates_of_spark_do_not_wrap_round():
    ends = [datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31)]
    pq.write_table(pa.table({"until": ends}), "t.parquet", use_deprecated_int96_timestamps=True)
    until = inspect("t.parquet")[0]["until"]
    assert (until["min"], until["max"]) == ("0001-01-01", "9999-12-31")


@needs("sas")
def test_a_format_of_the_users_own_is_no_date():
    table, formats = (
        pd.DataFrame({"a": [1.0, 1, 2], "b": 0.0}),
        {"a": "DATEGRP.", "b": "DDMMYYP10."},
    )
    pyreadstat.write_xport(table, "t.xpt", variable_format=formats)
    columns, _ = inspect("t.xpt")
    assert (columns["a"]["max"], columns["b"]["max"]) == (2, "1960-01-01")


@needs("sas")
@pytest.mark.parametrize("name", ["EURDFDD", "NLDATEYM", "YYWEEKU", "YEAR", "MONNAME", "E8601DX"])
def test_sas_has_many_formats_for_a_day(name):
    day = 86_400.0 if name == "E8601DX" else 1.0
    table = pd.DataFrame({"a": [0, day], "b": [1.0, 2]})
    pyreadstat.write_xport(table, "t.xpt", variable_format={"a": f"{name}."})
    assert inspect("t.xpt")[0]["a"]["max"] == "1960-01-02"


@needs("parquet")
def test_the_index_of_a_filtered_frame_is_no_feature(patients):
    patients[patients.age > 40].to_parquet("t.parquet")
    assert list(inspect("t.parquet")[0]) == list(patients.columns)


@needs("parquet")
def test_a_parquet_file_beyond_the_budget_is_sampled_and_every_row_is_scored(patients):
    large = patients.sample(400_000, replace=True, random_state=0).drop(columns="id")
    large["dose"] = np.random.default_rng(0).normal(5, 1, len(large))
    large["s"] &= np.arange(len(large)) % 10 == 0
    large.to_csv("t.csv", index=False)
    large.to_parquet("t.parquet", index=False)
    fit = "propense fit t.parquet --label s --method naive --no-report --memory 256MB --out fit"
    assert "sample" in run(fit)
    assert attempt("propense predict fit t.csv --out of_text.csv").returncode == 0
    scores = pd.read_csv("fit/scores.csv")
    assert list(scores.labeled) == list(large.s)
    np.testing.assert_array_equal(scores.p_positive, pd.read_csv("of_text.csv").p_positive)


@needs("parquet")
def test_a_parquet_file_that_unpacks_too_far_is_refused():
    # Each row repeats the one long text of its dictionary.
    texts = pa.DictionaryArray.from_arrays(np.zeros(2000, np.int8), ["x" * 500_000])
    pq.write_table(pa.table({"text": texts}), "t.parquet", compression="zstd")
    assert "unpacks to more than 256 MB" in refusal("propense inspect t.parquet")


@needs("stata")
def test_sets_of_labels_differ_by_their_letter_case():
    table = pd.DataFrame({"sick": [1, 0, 0, 0], "SICK": [0, 1, 1, 0]})
    labels = {"sick": {0: "No", 1: "Yes"}, "SICK": {0: "Yes", 1: "No"}}
    table.to_stata("t.dta", write_index=False, value_labels=labels)
    assert inspect("t.dta --label sick")[0]["sick"]["positive"] == 1


@needs("stata")
@pytest.mark.parametrize("version", [117, 118, 119])
@pytest.mark.parametrize("order", ["<", ">"])
def test_long_strings_of_every_kind_are_read(version, order):
    table = pd.DataFrame({"a": ["süd", "", "süd", "xyz"], "n": 1.5, "b": ["p", "süd", "q", "p"]})
    table.to_stata(
        "t.dta", write_index=False, version=version, byteorder=order, convert_strl=["a", "b"]
    )
    columns, _ = inspect("t.dta")
    assert (columns["a"]["commonest"], columns["a"]["missing"]) == (["süd", "xyz"], 1)
    assert columns["b"]["commonest"] == ["p", "q", "süd"]
    stored = bytearray(Path("t.dta").read_bytes())
    stored[stored.index(b"xyz") - 5] = 129  # binary
    Path("t.dta").write_bytes(stored)
    assert inspect("t.dta")[0]["a"]["commonest"] == ["süd", "78797A00"]


@needs("sas")
def test_the_last_day_of_sas_is_the_last_of_9999():
    table = pd.DataFrame({"day": [2_936_547.0, 0], "moment": [2_936_548.0 * 86_400 - 1, 0]})
    pyreadstat.write_xport(table, "t.xpt", variable_format={"day": "DATE9.", "moment": "DATETIME."})
    assert [column["max"] for column in inspect("t.xpt")[0].values()] == ["9999-12-31"] * 2
    columns, _ = inspect("t.xpt --missing 9999-12-31")
    assert [column["missing"] for column in columns.values()] == [1, 1]


@pytest.mark.parametrize(
    "write",
    [
        pytest.param(write, id=name, marks=needs(reader))
        for name, (reader, write) in WRITERS.items()
        if reader != "excel"
    ],
)
def test_what_a_file_stores_as_text_is_text(write):
    table = pd.DataFrame({"land": ["NA", "ZA", "", "NA"], "code": ["250.1", "250.10", "", "7"]})
    write(table.assign(x=[1, 2, np.nan, 4]))
    columns, _ = inspect("t.bin")
    assert (columns["land"]["commonest"], columns["land"]["missing"]) == (["NA", "ZA"], 1)
    assert columns["code"]["commonest"] == ["250.1", "250.10", "7"]
    assert inspect("t.bin --numeric code --missing NA")[0]["code"]["max"] == 250.1


@needs("parquet")
def test_an_index_with_a_name_is_a_column_and_that_of_dask_is_not(patients):
    table = patients.drop(columns="id").set_axis(pd.RangeIndex(1001, 1801, 2, name="key"))
    table.assign(__null_dask_index__=7).to_parquet("t.parquet", row_group_size=150)
    assert "__null_dask_index__" not in inspect("t.parquet")[0]
    run("propense fit t.parquet --label s --id key --method naive --no-report --out fit")
    assert list(pd.read_csv("fit/scores.csv").key) == list(table.index)
    assert "ends in .csv" in refusal("propense predict fit t.parquet --out scores.XLSX")
