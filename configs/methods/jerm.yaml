# JERM: the joint risk for the class, and a propensity learnt with the help of spies.
propensity: {use: jerm, classifier: logistic, propensity: logistic}
