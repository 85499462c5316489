version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar, y]
  class_features: [age, dose]
  propensity_features: [region]
name: sar_em
propensity:
  use: sar_em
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
report: false
