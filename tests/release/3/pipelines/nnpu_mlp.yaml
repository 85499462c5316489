version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: nnpu_mlp
propensity:
  use: bbe
  posterior:
    use: mlp
    units: 16
    layers: 2
    l2: 1
    learning_rate: 0.03
    batch: 256
    early_stopping: true
    folds: 5
    max_iterations: 100000
    non_negative: true
  delta: 0.1
  gamma: 0.01
learner:
  use: nnpu
  model:
    use: mlp
    units: 16
    layers: 2
    l2: 1
    learning_rate: 0.03
    batch: 256
    early_stopping: true
    folds: 5
    max_iterations: 100000
    non_negative: true
report: false
