"""What a user does with a package."""

import io
import json

import pandas as pd
import pytest
from machine import RELEASE, ROOT

FIT = ["--label", "s", "--ignore", "y"]

IN_PYTHON = """
import numpy as np, propense
table = np.loadtxt("sample/example.csv", delimiter=",", skiprows=1)
x, s = table[:, :2], table[:, 2]
scores = propense.PUClassifier().fit(x, s).predict_proba(x)[:, 1]
expected = np.genfromtxt("python/scores.csv", delimiter=",", names=True)["p_positive"]
np.testing.assert_allclose(scores, expected, atol=1e-7)
try:
    propense.PUClassifier("no_such_method").fit(x, s)
except propense.InputError as error:
    print(error)
"""


def example(machine):
    if not (machine.home / "sample").exists():
        machine.run("propense", "plugins", "new", "sample")
    return pd.read_csv(machine.home / "sample/example.csv")


def test_the_main_job(machine):
    table = example(machine)
    study = machine.home / "study"
    machine.run("propense", "fit", "sample/example.csv", *FIT, "--out", study)
    scores = pd.read_csv(study / "scores.csv")
    assert table.y[scores["rank"] <= 50].sum() >= 48
    assert "Chart.js v3" in (study / "report.html").read_text()

    machine.run("propense", "predict", study, "sample/example.csv", "--out", "again.csv")
    assert pd.read_csv(machine.home / "again.csv").p_positive.equals(scores.p_positive)

    machine.run("propense", "review", study, "--rows", "100")
    sheet = pd.read_csv(study / "review/round-1.csv")
    classes = table.y[sheet.row - 1].reset_index(drop=True)
    sheet["verified"] = classes.map({0: "no", 1: "yes"})
    sheet.to_csv(study / "review/round-1.csv", index=False)
    summary = json.loads(machine.run("propense", "review", study, "--json"))
    assert summary["review"]["found"] == classes.sum()
    assert summary["prevalence"]["estimate"] == pytest.approx(table.y.mean(), abs=0.03)


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "parquet", "jsonl", "txt"])
def test_other_formats_give_the_scores_of_the_csv(machine, suffix):
    if suffix == "parquet" and machine.prefix.name == "_prefix":
        pytest.skip("the wheel has no reader of Parquet")
    table = example(machine)
    file = machine.home / f"example.{suffix}"
    write = {
        "xlsx": lambda: table.to_excel(file, index=False),
        "dta": lambda: table.to_stata(file, write_index=False),
        "parquet": lambda: table.to_parquet(file),
        "jsonl": lambda: table.to_json(file, orient="records", lines=True),
        "txt": lambda: table.to_csv(file, index=False, encoding="utf-16"),
    }
    write[suffix]()
    scores = []
    for source in ("sample/example.csv", file):
        machine.run("propense", "fit", source, *FIT, "--no-report", "--out", suffix)
        scores.append((machine.home / suffix / "scores.csv").read_text())
    assert scores[0] == scores[1]


def test_every_plugin_loads(machine):
    catalogue = json.loads(machine.run("propense", "plugins", "list", "--json"))
    folders = [file.parent for file in ROOT.glob("plugins/*/*/CMakeLists.txt")]
    assert {entry["library"] for entry in catalogue["components"] if not entry["package"]} == {
        f"{machine.prefix}/lib/propense/plugins/{folder.name}.so"
        for folder in folders
        if folder.parent.name != "readers"
    }
    presets = {preset.stem for preset in ROOT.glob("configs/methods/*.yaml")}
    assert {method["name"] for method in catalogue["methods"]} == presets


@pytest.mark.parametrize("name", ["boosted", "gp"])
def test_the_plugins_over_xgboost_and_lapack_conform(machine, name):
    machine.run("propense", "plugins", "check", machine.prefix / f"lib/propense/plugins/{name}.so")


def test_released_models_give_their_stored_scores(machine):
    models = sorted(RELEASE.glob("models/*.propense"))
    assert models
    for model in models:
        table = RELEASE / ("new.svm" if model.stem == "sparse" else "new.csv")
        now = pd.read_csv(io.StringIO(machine.run("propense", "predict", model, table)))
        kept = pd.read_csv(RELEASE / f"predictions/{model.stem}.csv")
        pd.testing.assert_frame_equal(now[kept.columns], kept, rtol=0, atol=1e-7, obj=model.stem)


@pytest.mark.parametrize("machine", ["wheel", "conda"], indirect=True)
def test_python_gives_the_scores_of_the_command_line(machine):
    example(machine)
    machine.run("propense", "fit", "sample/example.csv", *FIT, "--out", "python")
    assert "no_such_method" in machine.run("python", "-c", IN_PYTHON)
