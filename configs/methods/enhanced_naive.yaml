# The naive classifier, with its intercept moved to make up for the hidden positives.
learner: {use: enhanced_naive, model: logistic}
