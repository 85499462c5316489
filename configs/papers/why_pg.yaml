# Not in the papers: what holds pg back under scaled labels. The paper scales a logistic fit, which
# is not the class posterior once rows of the wrong class are added; a gp comes closer. The quantile
# shows how much is lost by taking k as a maximum.
version: 1
experiment:
  data:
    - file: [banknote.csv, wine.csv, digits.csv, occupancy.csv]
      truth: y
      sampler: {use: borderline_smote, overlap: 0.3}
  labels: [{use: scaled, model: [logistic, gp]}]
  methods: [lc, {method: pg, propensity: {quantile: [1, 0.9]}}, tice]
  test_fraction: 0.3
  max_rows: 2000
  repeats: 10
