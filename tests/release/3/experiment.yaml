version: 1
experiment:
  data: [{name: artificial, sampler: {use: artif, rows: 200, columns: 3}}]
  labels: [{use: constant, c: [0.4, 0.6]}]
  methods: [naive, joint, {method: nnpu, prevalence: truth}]
  metrics: [accuracy, auc, f1, brier]
  test_fraction: 0.25
  repeats: 2
