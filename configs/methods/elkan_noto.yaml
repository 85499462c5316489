# Elkan and Noto: the chance of a label, divided by one label frequency.
propensity: {use: elkan_noto, posterior: logistic}
