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
    use: gbm
    trees: 200
    depth: 5
    rate: 0.15
    l2: 5
    folds: 5
    kept_folds: 2
    min_rows: 0
    max_rows: any
    rare_columns: all
report: false
