version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: tm_simple
propensity:
  use: tm_simple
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
report: false
