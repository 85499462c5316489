import numpy as np
import pandas as pd
import pytest
from propense import InputError, PropenseWarning, PUClassifier, Review


def test_a_survey_gives_what_the_command_line_gives(patients, command):
    X, s, _ = patients
    table = X[["age", "region"]].round(3).assign(w=1 + X.index % 4, psu=X.index % 20)
    table.assign(s=s).to_csv("t.csv", index=False)
    command("fit t.csv --label s --weight w --cluster psu --out out")
    model = PUClassifier().fit(table, s, weight="w", cluster="psu")
    assert model.prevalence_ == pytest.approx(PUClassifier.load("out").prevalence_)
    by_values = PUClassifier().fit(table[["age", "region"]], s, weight=table.w, cluster=table.psu)
    assert by_values.prevalence_ == pytest.approx(model.prevalence_)
    with pytest.raises(
        InputError, match=r"row 1: column .\(weight\).: expected a weight of 0 or more"
    ):
        PUClassifier().fit(X, s, weight=np.arange(len(X)) - 1)
    with pytest.raises(InputError, match="no column 'wt'"):
        PUClassifier().fit(X, s, weight="wt")


def test_grouped_rows_count_as_one_case(patients):
    X, s, _ = patients
    visits = pd.concat([X.assign(age=X.age + k / 10) for k in range(4)])
    names = [f"patient {k}" for k in visits.index]
    grouped = PUClassifier().fit(visits, np.tile(s, 4), group=names)
    assert grouped.prevalence_ == pytest.approx(PUClassifier().fit(X, s).prevalence_, abs=0.03)


def test_separate_positives_are_a_stacked_case_control_sample(patients):
    X, _, y = patients
    X = X.drop(columns="seen")
    everyone, cases = X[:400], X[400:][y[400:] == 1]
    model = PUClassifier().fit(everyone, positives=cases)
    labels = np.repeat([0, 1], [len(everyone), len(cases)])
    stacked = PUClassifier(design="case-control").fit(pd.concat([everyone, cases]), labels)
    assert model.prevalence_ == pytest.approx(stacked.prevalence_)
    assert model.prevalence_ == pytest.approx(y[:400].mean(), abs=0.08)


def test_known_classes_and_a_second_mark(patients):
    X, s, y = patients
    cleared = (y == 0) & (X.index % 5 == 0)
    model = PUClassifier().fit(X, s, known=np.where(cleared, "no", ""))
    assert model.summary_["known"]["rows"] == cleared.sum()
    with pytest.warns(PropenseWarning, match="known="):
        PUClassifier().fit(X, np.where(cleared, -1, s))


def test_estimate_follows_a_new_share(patients):
    X, s, y = patients
    fewer = (y == 0) | (X.index % 6 == 0)
    with pytest.warns(PropenseWarning, match="no checked rows"):
        result = PUClassifier().fit(X, s).estimate(X[fewer])
    assert result["prevalence"]["estimate"] == pytest.approx(y[fewer].mean(), abs=0.05)
    assert {column["column"] for column in result["drift"]} == set(X.columns)


def test_a_sheet_has_no_ignored_column_and_no_leak_unless_it_is_shown():
    rng = np.random.default_rng(0)
    s = np.arange(200) % 5 == 0
    columns = {"x": rng.normal(s), "tax": rng.random(200), "room": rng.random(200), "dose": s * 2.5}
    model = PUClassifier("naive", ignore=["tax"], show=["room"])
    with pytest.warns(PropenseWarning, match="'dose' was left out"):
        review = Review(model, pd.DataFrame(columns), s)
    assert list(review.draw(5).columns[5:]) == ["x", "room"]
    model.set_params(keep=["dose"]).fit(pd.DataFrame(columns), s)
    assert model.summary_["encoded_columns"] == ["x", "dose"]
