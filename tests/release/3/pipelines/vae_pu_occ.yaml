version: 1
seed: 0
data:
  file: ../train.csv
  label: s
  id: id
  truth: y
  ignore: [checked, weight, stratum, psu, home, note, income, grade, sugar]
name: vae_pu_occ
propensity:
  use: bbe
  posterior:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
  delta: 0.1
  gamma: 0.01
learner:
  use: vae_pu_occ
  model:
    use: logistic
    l2: 1
    l1: 0
    max_iterations: 1000
    tolerance: 1e-11
  one_class: isolation_forest
  units: 32
  class_dimensions: 10
  label_dimensions: 2
  adversarial_weight: 1
  label_weight: 10
  learning_rate: 0.005
  batch: 64
  steps: auto
  components: 8
report: false
