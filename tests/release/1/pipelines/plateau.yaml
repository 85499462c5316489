version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked]
name: plateau
propensity:
  use: plateau
  posteriors:
    - use: logistic
      l2: 1
      l1: 0
      max_iterations: 1000
      tolerance: 1e-11
    - use: gp
      variance: 6
      length_scale: 1
      per_feature: false
      inducing: 128
      tuning_rows: 10000
      max_iterations: 200
    - use: gp
      variance: 3
      length_scale: 0.3
      per_feature: false
      inducing: 128
      tuning_rows: 10000
      max_iterations: 200
    - use: forest
      trees: 200
      rows: 25000
      leaf: 2
      candidates: auto
      shrinkage: auto
  rows: 100000
report: false
