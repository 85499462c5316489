version: 1
seed: 0
data:
  file: ../train.csv
  id: id
  truth: y
  ignore: [s, checked, weight, stratum, psu, home, note, income, grade, sugar]
labels:
  use: constant
  c: 0.5
name: naive
learner:
  use: naive
  model:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
report: false
