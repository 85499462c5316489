# JOINT: a logistic class and a logistic propensity, by maximum likelihood.
propensity: {use: joint}
