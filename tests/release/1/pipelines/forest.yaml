version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked]
name: naive
learner:
  use: naive
  model:
    use: forest
    trees: 200
    rows: 25000
    leaf: 2
    candidates: auto
    shrinkage: auto
report: false
