# PUSB: the top rows by a density ratio are positive, as many as a known prevalence or bbe says.
propensity: {use: bbe, posterior: logistic}
learner: {use: pusb, model: logistic}
