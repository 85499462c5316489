# SAR-EM: expectation maximisation over a class model and a propensity model.
propensity: {use: sar_em, classifier: logistic, propensity: logistic}
