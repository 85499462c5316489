# Two Models: the propensity is learnt from the rows that look positive.
propensity: {use: two_models, classifier: logistic, propensity: logistic}
