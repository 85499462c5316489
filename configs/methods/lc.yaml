# Local Certainty: the classes do not overlap, and labeling may depend on anything.
propensity: {use: lc, posterior: gp}
learner: {use: weighted_risk, model: logistic}
