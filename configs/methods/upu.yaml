# The unbiased risk. A known prevalence takes the place of the estimate by bbe.
propensity: {use: bbe, posterior: logistic}
learner: {use: upu, model: logistic}
