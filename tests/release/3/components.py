"""A third party's component for release 3, whose state is in python_models/own.propense."""

from typing import Any

import numpy as np
import propense


class MeanScore(propense.PropensityEstimator):
    """A constant propensity: the mean of h over the labeled rows."""

    assumption = "Every positive is as likely to be labeled as any other."
    posterior = propense.child(propense.LabelPosterior, "logistic", "The model of h.")

    def fit(self, data: propense.FitInput) -> None:
        assert data.columns is not None
        h = self.posterior.fit(data).training_scores(data)
        self.kept = {"scores": h[data.target == 1], "source": data.columns[0].source}

    def propensity(self, x: Any) -> Any:
        return np.full(x.shape[0], np.mean(self.kept["scores"]))
