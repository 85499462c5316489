import functools
import inspect
import json
import os
import pickle
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import propense
import pytest
from conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def released(pattern):
    files = sorted(ROOT.glob(f"tests/release/[0-9]*/{pattern}"))
    assert files
    return pytest.mark.parametrize(
        "file", files, ids=lambda file: f"{file.parent.name}-{file.stem}"
    )


def kept_scores(file):
    return pd.read_csv(file.with_name(f"{file.stem}_scores.csv"))


@released("estimator*.pickle")
def test_a_released_pickle_scores_as_it_did_and_can_be_fitted_again(file):
    model = pickle.loads(file.read_bytes())
    train = pd.read_csv(file.with_name("train.csv"))
    rows = pd.concat([train, pd.read_csv(file.with_name("new.csv"))])[model.feature_names_in_]
    kept = kept_scores(file)
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], kept.p_positive, atol=1e-7)
    np.testing.assert_allclose(model.predict_propensity(rows), kept.propensity, atol=1e-7)
    np.testing.assert_allclose(model.predict_hidden(rows), kept.p_hidden, atol=1e-7)

    before = model.prevalence_
    assert model.get_params()["random_state"] == 3
    assert model.fit(rows[: len(train)], train.s).prevalence_ == pytest.approx(before, abs=0.02)


@released("python_models/*.propense")
def test_a_released_model_of_python_components_scores_as_it_did(file):
    release = file.parents[1]
    own = runpy.run_path(release / "components.py")["MeanScore"]
    model = propense.PUClassifier.load(file, components=[own])
    rows = pd.concat([pd.read_csv(release / f"{name}.csv") for name in ("train", "new")])
    scores = model.predict_proba(rows[["age", "dose", "region"]])[:, 1]
    np.testing.assert_allclose(scores, kept_scores(file).p_positive, atol=1e-7)


def reviewed(folder):
    program = Path(os.environ["PROPENSE_BUILD_DIR"]) / "bin/propense"
    return json.loads(subprocess.check_output([program, "review", folder, "--json", "--quiet"]))


def said_in(folder):
    address = f"{(folder / 'review/ledger.sqlite').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as ledger:
        answers = ledger.execute("SELECT key, verdict, note, reviewer, time FROM answers")
        return sorted(answers), ledger.execute("SELECT text FROM criteria").fetchall()


def counts_in(summary):
    return {key: summary["review"].get(key) for key in ("history", "open", "found", "agreement")}


def found_in(folder):
    """Without the rows' numbers."""
    return sorted(line.partition(",")[2] for line in (folder / "found.csv").read_text().split("\n"))


@released("reviews/*")
def test_a_released_ledger_opens_whole_follows_its_table_and_goes_on(file, tmp_path):
    shutil.copytree(file.parents[1], tmp_path, dirs_exist_ok=True)
    folder = tmp_path / "reviews" / file.name
    kept, now = json.loads((file / "summary.json").read_text()), reviewed(folder)
    assert counts_in(now) == counts_in(kept)
    assert now["review"]["recall"].get("target") == kept["review"]["recall"].get("target")
    assert "refitted" not in [notice["code"] for notice in now["notices"]]
    assert said_in(folder) == said_in(file)
    scores = pd.read_csv(file / "scores.csv").drop(columns="rank")
    again = pd.read_csv(folder / "scores.csv")[scores.columns]
    pd.testing.assert_frame_equal(again, scores, rtol=0, atol=1e-7)

    header, *rows = (tmp_path / "train.csv").read_text().splitlines(keepends=True)
    (tmp_path / "train.csv").write_text("".join([header, *rows[::-1]]))
    references = (tmp_path / "search.ris").read_text().split("\n\n")
    (tmp_path / "search.ris").write_text("\n\n".join(references[::-1]) + "\n")
    assert counts_in(reviewed(folder)) == counts_in(kept)
    assert found_in(folder) == found_in(file)

    (last,) = (folder / "review").glob(f"round-{len(kept['review']['history'])}.csv")
    last.write_text(last.read_text().replace(",,,,k", ",no,,,k"))
    assert reviewed(folder)["review"]["checked"] == kept["review"]["checked"] + 5


@released("review.pickle")
def test_a_released_review_has_its_scores_and_answers_and_goes_on(file):
    review = pickle.loads(file.read_bytes())
    np.testing.assert_allclose(review.p_hidden, kept_scores(file).p_hidden, atol=1e-7)
    assert review.summary["review"]["checked"] == 20
    sheet = review.draw(5)
    assert review.answer({"row": sheet["row"], "verified": ["no"] * 5})["checked"] == 25


def test_a_pickled_review_keeps_its_model_though_the_method_would_now_fit_otherwise(patients):
    X, s, _ = patients
    review = propense.Review(propense.PUClassifier("joint"), X, s)
    state = review.__getstate__()
    state["inputs"][0].set_params(settings={"propensity.l2": 1000})
    opened = object.__new__(propense.Review)
    opened.__setstate__(state)
    np.testing.assert_array_equal(opened.p_hidden, review.p_hidden)


@released("python.json")
def test_released_names_take_their_released_arguments(file):
    for name, kept in json.loads(file.read_text()).items():
        item = functools.reduce(getattr, name.split("."), propense)
        if not kept:
            continue
        now = list(inspect.signature(item).parameters)
        by_position = [parameter for parameter in kept if not parameter.startswith("*")]
        assert [parameter for parameter in now if parameter in by_position] == by_position, name
        assert {parameter.lstrip("*") for parameter in kept} <= set(now), name
