version: 1
seed: 0
data:
  file: ../../train.csv
  label: s
  id: id
  ignore: [y, checked, stratum, psu, home, note, grade, sugar]
  verified_sheets: [review/round-1.csv, review/round-2.csv]
name: joint
propensity:
  use: joint
  l2: 1
  l1: 0
  constant_propensity: false
  swap_rule: separation
  swap: false
  starts: 6
  max_iterations: 1000
  tolerance: 1e-11
report: false
