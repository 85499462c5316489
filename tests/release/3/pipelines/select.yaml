version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: select
propensity:
  use: select
  candidates:
    - use: elkan_noto
      posterior:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      hold_out: auto
    - use: pg
      posterior:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      quantile: 1
    - use: two_models
      classifier:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      propensity:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      accelerate: true
      stop_rule: prevalence_bound
      max_iterations: 100
      tolerance: 1e-06
    - use: sar_em
      classifier:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      propensity:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      accelerate: true
      max_iterations: 1000
      tolerance: auto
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
  criterion: likelihood
  folds: 5
report: false
