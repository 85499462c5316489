import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT


@pytest.mark.parametrize("release", sorted(ROOT.glob("tests/release/[0-9]*")), ids=lambda p: p.name)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_pickle_scores_as_it_did_and_can_be_fitted_again(release):
    model = pickle.loads((release / "estimator.pickle").read_bytes())
    train = pd.read_csv(release / "train.csv")
    rows = pd.concat([train, pd.read_csv(release / "new.csv")])[model.feature_names_in_]
    kept = pd.read_csv(release / "estimator_scores.csv")
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], kept.p_positive, atol=1e-7)
    np.testing.assert_allclose(model.predict_propensity(rows), kept.propensity, atol=1e-7)
    np.testing.assert_allclose(model.predict_hidden(rows), kept.p_hidden, atol=1e-7)

    before = model.prevalence_
    assert model.get_params()["random_state"] == 3
    assert model.fit(rows[: len(train)], train.s).prevalence_ == pytest.approx(before, abs=0.02)
