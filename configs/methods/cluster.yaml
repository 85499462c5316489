# One label frequency for each cluster of the positives.
propensity: {use: cluster, posterior: logistic}
learner: {use: weighted_risk, model: logistic}
