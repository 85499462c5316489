version: 1
experiment:
  data: [{name: artificial, sampler: {use: artif, rows: 200, columns: 3}}]
  labels: [{use: constant, c: [0.4, 0.6]}]
  methods: [naive, joint]
  test_fraction: 0.25
  repeats: 2
