# Local Certainty: the classes do not overlap, and labeling may depend on anything.
# A labeled row's h is lower without its own label, and the weight 1 / h would magnify that.
propensity: {use: lc, posterior: gp, out_of_sample: false}
learner: {use: weighted_risk, model: logistic}
