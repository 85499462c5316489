# The non-negative risk on neural networks. A known prevalence takes the place of bbe's estimate.
propensity: {use: bbe, posterior: mlp}
learner: {use: nnpu, model: mlp}
