# Not in the papers: whether a better model of the label rescues lc under arbitrary labels. Every
# variant tunes its kernel by the marginal likelihood. The rows are few enough for the exact gp.
version: 1
experiment:
  data: [{file: [banknote.csv, occupancy.csv, wine.csv, yeast.csv], truth: y}]
  labels: [arbitrary]
  methods:
    - lc
    - {name: exact, method: lc, propensity: {posterior: {use: gp, inducing: all}}}
    - {name: matern32, method: lc, propensity: {posterior: {use: gp, inducing: all, kernel: matern32}}}
    - {name: matern12, method: lc, propensity: {posterior: {use: gp, inducing: all, kernel: matern12}}}
    - {name: per_feature, method: lc, propensity: {posterior: {use: gp, inducing: all, per_feature: true}}}
    - {name: forest, method: lc, propensity: {posterior: forest}}
    - pg
    - cluster
    - {method: sar_em, learner: weighted_risk}
    - tice
  metrics: [accuracy, propensity_mae, training_propensity_mae, seconds]
  test_fraction: 0.3
  max_rows: 1400
  repeats: 10
