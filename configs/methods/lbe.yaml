# Labeling Bias Estimation. For its neural form, use mlp as both children.
propensity: {use: lbe, classifier: logistic, propensity: logistic}
