version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: elkan_noto
propensity:
  use: elkan_noto
  posterior:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
  hold_out: auto
report: false
