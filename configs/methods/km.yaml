# KM2: one label frequency, from distances between kernel means.
propensity: {use: km}
learner: {use: weighted_risk, model: logistic}
