"""Fitting and scoring on a local cluster of two worker processes."""

import html
import json
import os
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import propense
import pytest
from conftest import run_examples, scores_of
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from propense import InputError, PropenseWarning, PUClassifier

ROLES = {"class_features": ["a", "b"], "propensity_features": ["region"]}


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    """Sorted by a feature, so that no partition is like another."""
    rng, rows = np.random.default_rng(0), 120_000
    region = pd.Categorical(rng.choice(["north", "south"], rows))
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows), "region": region})
    y = 5 * X["a"] + 2 * X["b"] + rng.logistic(size=rows) > 6
    s = y & (rng.random(rows) < np.where(region == "north", 0.4, 0.15))
    return X.assign(s=s.astype(int), y=y).sort_values("a", ignore_index=True)


def spread(frame):
    return dd.from_pandas(frame, npartitions=6)


def is_within(rows, max_rows):
    """The sampler thins to 85% whenever it is full."""
    return 0.82 * max_rows < rows <= max_rows


def width(model):
    return np.ptp(model.summary_["prevalence"]["interval"])


def test_the_examples_in_the_docs_run():
    run_examples("large-tables.md")


@pytest.mark.parametrize("method", [None, "joint"])
def test_a_sample_gives_the_fit_to_all_rows(table, method):
    labeled = table.drop(columns="y")
    whole = PUClassifier(method, **ROLES).fit(labeled, "s")
    model = PUClassifier(method, **ROLES).fit(spread(labeled), "s", max_rows=24_000)

    assert is_within(model.summary_["rows"], 24_000)
    assert model.summary_["labeled"] == table["s"].sum()
    assert model.summary_["frame"] == {"rows": len(table), "labeled": table["s"].sum()}
    assert model.prevalence_ == pytest.approx(whole.prevalence_, abs=0.01)
    hidden = model.summary_["hidden_positives"]
    assert hidden == pytest.approx(model.prevalence_ * len(table) - table["s"].sum())
    assert np.abs(scores_of(model, table) - scores_of(whole, table)).mean(axis=0).max() < 0.02


def test_the_page_of_a_sample_lists_each_row_with_its_own_cells(table):
    model = PUClassifier("elkan_noto", report=True)
    model.fit(spread(table.drop(columns="y")), "s", max_rows=24_000)

    after = html.unescape(model.report_.html).split('"list":', 1)[1]
    listed = {name: cells for name, *cells in json.JSONDecoder().raw_decode(after)[0]["columns"]}
    rows = np.array(listed["row"], dtype=int) - 1
    assert len(rows) >= 100
    assert_allclose(np.array(listed["b"], dtype=float), table["b"][rows])


def test_the_kept_rows_count_for_no_more_evidence_than_they_are(table):
    class Scales(propense.Learner):
        capabilities = ("weights",)

        def fit(self, data):
            self.share = np.average(data.target, weights=data.weight)
            weighed.append((data.weight.sum(), self.share))

        def predict(self, x):
            return np.full(len(x), self.share)

    weighed, labeled = [], table.drop(columns="y")
    kept = PUClassifier(Scales).fit(spread(labeled), "s", max_rows=12_000).summary_["rows"]
    assert weighed == [(pytest.approx(0.75 * kept, rel=0.3), pytest.approx(table["s"].mean()))]

    model = PUClassifier("joint", report=True, settings={"analysis.resamples": 8}, **ROLES)
    narrow = width(model.fit(labeled, "s"))
    low, high = model.fit(spread(labeled), "s", max_rows=12_000).summary_["prevalence"]["interval"]
    assert high - low > 2 * narrow
    assert low < table["y"].mean() < high


def test_a_sample_that_is_worth_few_labels_is_pointed_out(table):
    frame = spread(table.drop(columns="y"))
    with pytest.warns(PropenseWarning, match=r"weigh as \d\d .* raise max_rows"):
        PUClassifier("naive").fit(frame, "s", max_rows=2000)
    assert PUClassifier("naive").fit(frame, "s", max_rows=24_000).summary_["warnings"] == []


def test_labeled_rows_are_sampled_if_they_alone_are_too_many(table):
    frame = spread(table)
    model = PUClassifier("naive").fit(frame[["a", "b"]], frame["y"], max_rows=8000)
    assert table["y"].sum() > 16_000
    assert model.summary_["labeled"] == pytest.approx(model.summary_["rows"] / 2, rel=0.05)
    assert is_within(model.summary_["rows"], 8000)
    assert model.prevalence_ == pytest.approx(table["y"].mean(), abs=1e-3)


def test_the_workers_read_and_score_the_frame_and_send_a_few_parts_at_a_time(table, client):
    here = os.getpid()

    def on_a_worker(part):
        assert os.getpid() != here
        return part

    class Process(propense.Learner):
        capabilities = ("weights",)

        def fit(self, data):
            pass

        def predict(self, x):
            return np.full(len(x), os.getpid() / 2**23)

    labeled = table.drop(columns="y")
    frame = dd.from_pandas(labeled, npartitions=20).map_partitions(on_a_worker, meta=labeled[:0])
    gathered, gather = [], client.gather
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            client, "gather", lambda *a, **k: gathered.append(gather(*a, **k)) or gathered[-1]
        )
        model = PUClassifier(Process).fit(frame, "s", max_rows=2000)

    def rows_in(value):
        if isinstance(value, list | tuple):
            return sum(map(rows_in, value))
        return len(value) if isinstance(value, pd.DataFrame | pd.Series) else 0

    assert 0 < max(map(rows_in, gathered)) <= len(table) / 5
    assert model.summary_["rows"] < 2200
    scorers = set(model.predict_proba(frame)[:, 1].compute() * 2**23)
    assert scorers <= set(client.run(os.getpid).values()) - {here}


def test_a_small_frame_is_fitted_whole_and_scored_as_in_memory(patients):
    X, s, _ = patients
    X, words = X.set_axis(np.arange(len(X)) * 3), np.where(s, "case", "unknown")
    expected = PUClassifier("sar_em", pos_label="case").fit(X, words)
    frame = spread(X.assign(s=words))
    frame = frame.assign(region=frame["region"].astype(str).astype("category"))  # levels unknown
    model = PUClassifier("sar_em", pos_label="case").fit(frame, "s")
    assert_array_equal(scores_of(model, X), scores_of(expected, X))

    frame, X = frame[frame["age"] * (frame.index.to_series() >= 300) > 0], X.loc[300:]
    assert len(frame.partitions[0]) == 0
    assert_allclose(model.predict_proba(frame).compute(), model.predict_proba(X), atol=1e-12)
    assert list(model.predict(frame).compute()) == list(model.predict(X))
    for method in (model.predict_hidden, model.predict_propensity):
        scores = method(frame).compute()
        assert_array_equal(scores.index, X.index)
        assert_allclose(scores, method(X), atol=1e-12)


def test_the_sample_follows_the_seed_and_not_the_cluster(table):
    def prevalence(**parameters):
        frame = spread(table[["a", "b"]].assign(s=table["s"].where(table["s"] == 1)))
        return PUClassifier("elkan_noto", **parameters).fit(frame, "s", max_rows=5000).prevalence_

    with dask.config.set(scheduler="synchronous"):
        alone = prevalence()
    assert prevalence() == alone != prevalence(random_state=1)


def test_weights_answers_and_known_propensities_pass_through(table):
    rng = np.random.default_rng(1)
    frame = table.assign(
        w=np.where(table["a"] > 0, 3.0, 1.0),
        v=table["y"].astype(float).where((rng.random(len(table)) < 0.03) & (table["s"] == 0)),
        e=np.where(table["region"] == "north", 0.4, 0.15),
    )

    def fitted(method, **facts):
        columns = frame[["a", "b", "s", *facts.values()]]
        return PUClassifier(method).fit(spread(columns), "s", max_rows=20_000, **facts)

    weighted = fitted("naive", weight="w").prevalence_
    assert weighted == pytest.approx(np.average(frame["s"], weights=frame["w"]), abs=1e-3)
    assert fitted(None, propensity="e").prevalence_ == pytest.approx(frame["y"].mean(), abs=0.01)
    assert fitted("naive", verified="v").prevalence_ == pytest.approx(frame["y"].mean(), abs=0.01)


def test_the_rows_of_a_case_are_drawn_together(table):
    cases = table[::10].drop(columns="y").assign(case=lambda rows: "p" + rows.index.astype(str))
    visits = pd.concat([cases] * 5, ignore_index=True)
    model = PUClassifier("naive").fit(spread(visits), "s", group="case", max_rows=10_000)
    assert model.summary_["rows"] % 5 == 0
    assert is_within(model.summary_["rows"], 10_000)
    assert model.prevalence_ == pytest.approx(cases["s"].mean(), abs=0.002)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": "absent"}, "y: X has no column 'absent'"),
        ({"y": [0, 1]}, "expected a Dask series or the name of a column"),
        ({"y": "a"}, "continuous"),
        ({"y": "s", "weight": np.ones(3)}, "weight: with a Dask frame, expected the name"),
        ({"y": "s", "weight": "a"}, "column 'a': expected a weight of 0 or more"),
        ({"y": "s", "sample_weight": "b"}, "sample_weight: is not for a Dask frame"),
        ({"y": "s", "max_rows": 0.5}, "max_rows: expected a whole number"),
    ],
)
def test_bad_arguments_are_named(table, arguments, message):
    with pytest.raises(InputError, match=message):
        PUClassifier("naive").fit(spread(table[::20]), **arguments)


def test_a_frame_is_estimated_and_judged_as_in_memory(table):
    small = table[::100]
    model = PUClassifier("joint").fit(small.drop(columns="y"), "s")
    assert model.estimate(spread(small))["prevalence"] == model.estimate(small)["prevalence"]
    judged = [propense.evaluate(model, rows, "s", truth="y") for rows in (small, spread(small))]
    assert judged[1]["truth"] == pytest.approx(judged[0]["truth"])
    assert judged[1]["labels"] == pytest.approx(judged[0]["labels"])
    assert list(model.reasons(spread(small)).compute()) == model.reasons(small)
    with pytest.raises(InputError, match="max_rows: is for a Dask frame"):
        model.fit(small, "s", max_rows=500)


@pytest.mark.parametrize("persisted", ["X", "both", "neither"])
def test_a_series_of_labels_meets_its_own_rows(table, tmp_path, persisted):
    rows = table.drop(columns="y").sample(12_000, random_state=0)
    for number in range(8):  # each with the index 0, 1, 2 and so on
        rows[number::8].to_parquet(tmp_path / f"{number}.parquet", index=False)
    frame = dd.read_parquet(tmp_path)
    X, y = frame.drop(columns="s"), frame["s"]
    X, y = X if persisted == "neither" else X.persist(), y.persist() if persisted == "both" else y
    by_name, by_series = PUClassifier("joint").fit(frame, "s"), PUClassifier("joint").fit(X, y)
    assert_array_equal(scores_of(by_series, rows), scores_of(by_name, rows))
    with pytest.raises(InputError, match="y: has other rows than X"):
        PUClassifier("joint").fit(X, frame[frame["a"] > 0]["s"])


def test_what_a_worker_raises_reaches_the_caller(table):
    def fails_late(part):
        if part.index[0] > 0:
            raise KeyError("lost")
        return part

    frame = spread(table[::20]).assign(
        z=lambda rows: rows["a"].map_partitions(fails_late, meta=table["a"][:0])
    )
    with pytest.raises(KeyError, match="lost"):
        PUClassifier("naive").fit(frame, "s")


def test_answers_of_true_false_and_none_are_read_as_in_pandas(table):
    rows = table[::20].reset_index(drop=True)
    checked = (rows.index % 7 == 0) & (rows["s"] == 0)
    rows = rows.assign(v=rows.pop("y").astype(object).where(checked, None))
    expected = PUClassifier("joint").fit(rows, "s", verified="v")
    assert (
        PUClassifier("joint").fit(spread(rows), "s", verified="v").summary_["verified"]
        == (expected.summary_["verified"])
    )


def test_a_review_draws_from_the_whole_frame_and_follows_it(table):
    labeled, y = table.drop(columns="y"), table["y"]
    model = PUClassifier("joint", **ROLES)
    review = propense.Review(model, spread(labeled[::2]), "s", max_rows=10_000)
    sheet = review.draw(300)
    assert_array_equal(sheet.index, 2 * sheet["row"])
    pd.testing.assert_frame_equal(sheet[labeled.columns], labeled.loc[sheet.index])
    review = pickle.loads(pickle.dumps(review))
    progress = review.answer(sheet.assign(verified=y[sheet.index]))
    low, high = progress["remaining"]["interval"]
    assert low < (y - labeled["s"])[::2].sum() - progress["found"] < high
    assert len(review.p_hidden.compute()) == len(labeled) // 2

    followed = review.update(spread(labeled), "s").summary["review"]
    assert (followed["checked"], followed["found"]) == (300, progress["found"])
