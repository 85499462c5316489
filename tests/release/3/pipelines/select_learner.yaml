version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: joint
propensity:
  use: joint
  l2: 1
  l1: 0
  constant_propensity: false
  swap_rule: separation
  swap: false
  starts: 6
  max_iterations: 1000
  tolerance: 1e-11
learner:
  use: select_learner
  candidates:
    - use: nnpu
      model:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
    - use: weighted_risk
      model:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
      floor: 0.05
      non_negative: false
    - use: enhanced_naive
      model:
        use: logistic
        l2: 1
        l1: 0
        max_iterations: 1000
        tolerance: 1e-11
  propensity:
    use: elkan_noto
    posterior:
      use: logistic
      l2: 1
      l1: 0
      max_iterations: 1000
      tolerance: 1e-11
    hold_out: auto
  criterion: likelihood
  folds: 5
report: false
