# TM SIMPLE: one step of Two Models, with the propensity guessed as (1 + h) / 2.
propensity: {use: tm_simple, classifier: logistic, propensity: logistic}
