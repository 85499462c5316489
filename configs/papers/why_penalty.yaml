# Not in the papers: how much of our accuracy on the small sets of scenario 3 is owed to the ridge
# penalty, which the paper's likelihood does not have.
version: 1
experiment:
  data: [{file: [heart_c.csv, vote.csv, wdbc.csv], truth: y}]
  labels: [product]
  methods:
    - {method: joint, propensity: {l2: [1, 0.001]}}
    - {name: sar_em l2=1, method: sar_em}
    - name: sar_em l2=0.001
      method: sar_em
      propensity: {classifier: {l2: 0.001}, propensity: {l2: 0.001}}
  test_fraction: 0.25
  repeats: 10
