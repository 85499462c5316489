version: 1
seed: 0
data:
  file: ../train.embeddings.csv
  label: s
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
