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
    use: forest
    trees: 200
    rows: 25000
    leaf: 2
    candidates: auto
    shrinkage: auto
    min_rows: 0
    max_rows: any
    rare_columns: all
report: false
