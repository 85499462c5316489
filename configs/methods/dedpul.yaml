# DEDPUL: one label frequency and the class, from the densities of a score.
propensity: {use: dedpul, posterior: logistic}
