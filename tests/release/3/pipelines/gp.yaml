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
    use: gp
    variance: auto
    length_scale: auto
    per_feature: false
    inducing: auto
    tuning_rows: 10000
    max_iterations: 200
    kernel: rbf
    min_rows: 0
    max_rows: any
    rare_columns: all
report: false
