# Not in the papers: what holds lc back under arbitrary labels. With one bin the propensity is
# constant, and only class overlap can mislead it. More bins make the propensity harder to resolve.
version: 1
experiment:
  data: [{file: [banknote.csv, occupancy.csv, yeast.csv], truth: y}]
  labels: [{use: arbitrary, bins: [1, 3, 20]}]
  methods: [lc, pg, sar_em, tice]
  test_fraction: 0.3
  max_rows: 2000
  repeats: 10
