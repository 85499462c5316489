version: 1
seed: 0
data:
  file: ../../train.csv
  label: s
  id: id
  verified: checked
  weight: weight
  strata: stratum
  cluster: psu
  ignore: [y, home, note, income, grade, sugar]
  verified_sheets: [review/round-1.csv, review/round-2.csv]
name: auto
propensity:
  use: auto
  posteriors:
    - use: logistic
      l2: 1
      l1: 0
      max_iterations: 1000
      tolerance: 1e-06
    - use: gp
      variance: 6
      length_scale: 1
      per_feature: false
      inducing: 128
      tuning_rows: 10000
      max_iterations: 200
      kernel: rbf
      min_rows: 0
      max_rows: any
      rare_columns: 128
    - use: gp
      variance: 3
      length_scale: 0.3
      per_feature: false
      inducing: 128
      tuning_rows: 10000
      max_iterations: 200
      kernel: rbf
      min_rows: 0
      max_rows: 7999
      rare_columns: 128
    - use: forest
      trees: 200
      rows: 25000
      leaf: 2
      candidates: auto
      shrinkage: auto
      min_rows: 0
      max_rows: 7999
      rare_columns: 255
    - use: gbm
      trees: 200
      depth: 5
      rate: 0.15
      l2: 5
      folds: 5
      kept_folds: 1
      min_rows: 8000
      max_rows: any
      rare_columns: 255
  rows: 100000
  intercept_deviation: 1.4
  slope_mean: 4
  slope_deviation: 3.2
  contrast_deviation: 1.4
  propensity_deviation: 1
  spread: 0.5
  class_power: 0.8
  spread_with_roles: 2
  class_term_deviation: 1
report: true
