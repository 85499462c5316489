# Plays a review against the truth, with two correctors: propense run review.yaml --out review
version: 1
experiment:
  data: [{file: wdbc.csv, truth: malignant}]
  labels: [{use: constant, c: 0.1}]
  review:
    goal: find
    rows: 40
    rounds: 5
    correctors: [kernel_correction, logistic_correction]
  repeats: 6
