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
    use: density_ratio
    centres: 200
    width: auto
    l2: auto
report: false
