"""Python classes in experiments."""

import propense
import pytest
from propense import PropenseWarning
from test_components import Bags, Centroids, Gap, Step, posterior_that


def run_small_experiment(patients, **keys):
    X, _, y = patients
    data = [{"file": X.assign(y=y), "truth": "y"}]
    return propense.run_experiment(data=data, repeats=2, **{"labels": [Step], **keys})


def test_every_kind_runs_in_an_experiment_beside_the_built_in_ones(patients):
    methods = [
        "naive",
        Gap,
        {"name": "bags", "propensity": "elkan_noto", "learner": Bags},
        {
            "name": "ridge",
            "method": "naive",
            "learner": {"model": {"use": Centroids, "ridge": [1, 900]}},
        },
    ]
    frame = run_small_experiment(patients, methods=methods).frame
    auc = frame[frame["metric"] == "auc"].groupby("method")["value"].mean()
    assert set(auc.index) == {"naive", "gap", "bags", "ridge ridge=1", "ridge ridge=900"}
    assert set(frame["labels"]) == {"step"}
    assert auc.min() > 0.8
    assert auc["ridge ridge=1"] != auc["ridge ridge=900"]


def test_a_yaml_file_calls_components_by_name(patients, tmp_path):
    X, _, y = patients
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    text = (
        "experiment: {data: [{file: t.csv, truth: y}], labels: [step], methods: [gap], repeats: 2}"
    )
    (tmp_path / "study.yaml").write_text(text)
    frame = propense.run_experiment(tmp_path / "study.yaml", components=[Gap, Step]).frame
    assert frame.query("metric == 'auc'")["value"].min() > 0.8


def test_a_failed_cell_is_a_warning_with_its_traceback(patients):
    broken = {
        "name": "ours",
        "method": "naive",
        "learner": {"model": posterior_that(lambda self, data: 1 / 0)},
    }
    with pytest.warns(PropenseWarning, match=r"(?s)Traceback.*1 / 0.*ZeroDivisionError"):
        frame = run_small_experiment(patients, methods=["naive", broken]).frame
    assert set(frame[frame["metric"] == "failed"]["method"]) == {"ours"}
    with pytest.raises(RuntimeError, match=r"(?s)every cell failed.*ZeroDivisionError"):
        run_small_experiment(patients, methods=[broken])


def test_an_experiment_reruns_only_the_cells_whose_code_changed(patients, tmp_path):
    source = """
POWER = 0.5
def root(h): return h ** POWER
class Ours(Gap):
    def propensity(self, x): return root(self.posterior.predict(x))
"""

    def reused(text):
        names = {"Gap": Gap}
        exec(text, names)
        methods = ["naive", Gap, names["Ours"]]
        return run_small_experiment(patients, methods=methods, out=tmp_path).summary["reused"]

    assert reused(source) == 0
    assert reused("# a comment\n" + source) == 6
    for old, new in (("0.5", "0.4"), ("h **", "0.9 * h **"), ("return root", "return 0.9 * root")):
        assert reused(source.replace(old, new)) == 4
