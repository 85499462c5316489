# Best Bin Estimation: one label frequency, from the top-scored rows.
propensity: {use: bbe, posterior: logistic}
learner: {use: weighted_risk, model: logistic}
