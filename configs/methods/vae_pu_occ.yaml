# VAE-PU+OCC: rows like made-up hidden positives, as many as a known prevalence or bbe says.
propensity: {use: bbe, posterior: logistic}
learner: {use: vae_pu_occ, model: logistic}
