version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: cluster
propensity:
  use: cluster
  posterior:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
  clusters: auto
  min_labeled: 10
  share: alphamax
learner:
  use: weighted_risk
  model:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
  floor: 0.05
  non_negative: false
report: false
