# 569 breast tumours, 212 of them malignant. The generator leaves only some of those labeled, the
# obvious ones most often. The method sees the labels, and never the truth.
version: 1
seed: 0
data:
  file: wdbc.csv
  truth: malignant
labels:
  use: scaled
  k: 0.5
