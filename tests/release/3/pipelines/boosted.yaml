version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: naive
learner:
  use: naive
  model:
    use: boosted
    max_iterations: 1000
    learning_rate: 0.1
    depth: 4
    min_child_weight: 1
    l2: 5
    early_stopping: true
    folds: 5
    patience: 20
report: false
