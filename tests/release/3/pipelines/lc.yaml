version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: lc
propensity:
  use: lc
  posterior:
    use: gp
    variance: auto
    length_scale: auto
    per_feature: false
    inducing: auto
    tuning_rows: 10000
    max_iterations: 200
    kernel: rbf
    min_rows: 0
    max_rows: any
    rare_columns: all
  out_of_sample: false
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
