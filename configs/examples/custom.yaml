# Any label posterior can stand where `gp` and `logistic` do; see `propense plugins list`.
version: 1
data:
  file: wdbc.csv
  truth: malignant
labels: {use: constant, c: 0.4}
propensity:
  use: pg
  quantile: 0.9
  posterior: {use: gp, inducing: 128}
learner:
  use: weighted_risk
  model: {use: logistic, l2: 3}
