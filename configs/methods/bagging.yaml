# The labeled rows against random draws of as many unlabeled ones, averaged.
learner: {use: bagging, model: logistic}
