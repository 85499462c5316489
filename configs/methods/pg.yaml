# Probabilistic Gap: the clearer a positive, the likelier its label.
propensity: {use: pg, posterior: gp}
learner: {use: weighted_risk, model: logistic}
