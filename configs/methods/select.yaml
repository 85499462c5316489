# Of four estimators with different assumptions, the one that best predicts held-out labels.
propensity: select
