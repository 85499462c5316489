# The baseline: unlabeled rows count as negatives.
learner: {use: naive, model: logistic}
