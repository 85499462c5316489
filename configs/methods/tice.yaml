# TIcE: a lower bound on one label frequency for all positives.
propensity: {use: tice}
learner: {use: weighted_risk, model: logistic}
