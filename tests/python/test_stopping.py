import pickle

import numpy as np
import pandas as pd
import pytest
from propense import InputError, PUClassifier, Review

pytestmark = pytest.mark.filterwarnings("ignore::propense.PropenseWarning")


@pytest.fixture
def table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 2)), columns=["a", "b"])
    y = X.index < 100
    X.loc[y, "a"] += 6
    return X, (X.index < 30).astype(int), y


def test_a_review_remembers_its_target_and_stops_when_it_is_shown(table):
    X, s, y = table
    review = Review(PUClassifier(), X, s)
    sheet = review.draw(50, recall=0.95)
    review = pickle.loads(pickle.dumps(review))
    while not (progress := review.answer(sheet.assign(verified=y[sheet.row])))["may_stop"]:
        assert progress["recall"]["lower"] < 0.95
        assert progress["recall"]["statement"].startswith("Do not stop yet")
        foreseen = progress["checked"] + progress["recall"]["more_rows"]
        sheet = review.draw(50)
    # Six missed ones would fail the target, and ruling them out takes about 0.45 of the rest.
    assert progress["found"] == 70
    assert 0.39 * 900 < progress["checked"] < 650
    assert progress["checked"] == pytest.approx(foreseen, abs=10)
    assert 100 / 105 <= progress["recall"]["lower"] <= 100 / 104  # the bet names five
    assert progress["remaining"]["interval"][1] <= 5
    assert review.summary["hidden_range"][1] <= 75
    sentence = f"We checked {progress['checked']} of 970 unlabeled cases, and know 100 positives"
    assert sentence in progress["recall"]["statement"]
    assert progress["recall"]["statement"] in review.summary["overview"]
    review.draw(5, recall=0)
    assert review.summary["review"]["recall"]["target"] is None
    assert not review.summary["review"]["may_stop"]


def test_a_target_that_cannot_be_shown_is_refused(table):
    X, s, _ = table
    with pytest.raises(InputError, match="a share from 0 to 1"):
        Review(PUClassifier(), X, s).draw(10, recall=95)
    weighted = Review(PUClassifier(), X, s, sample_weight=1 + X.index % 3)
    with pytest.raises(InputError, match="weighted rows stand for others"):
        weighted.draw(10, recall=0.95)
