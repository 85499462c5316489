# Every method on the 50 simulated problems of the grid, and on eleven tables whose labels came from
# real processes. docs/results.md has the results. The folders `grid` and `natural` are looked for
# beside the one that PROPENSE_DATA names.
version: 1
experiment:
  data:
    - truth: y
      file: [adult.csv, banknote.csv, breast_cancer.csv, credit_a.csv, diabetes.csv, heart_c.csv,
             htru2.csv, spambase.csv, vote.csv, wdbc.csv]
    - {truth: y, label: diagnosed, id: id,
       file: [nhanes_diabetes.csv, nhanes_diabetes_2011_2018.csv, nhanes_kidney.csv]}
    - {truth: y, label: s, id: id, ignore: [survey_weight, stratum, psu],
       file: [../natural/nhanes_hypertension.csv, ../natural/nhanes_anaemia.csv,
              ../natural/nhanes_overweight.csv, ../natural/nhanes_hearing.csv]}
    - {truth: y, label: s, id: id,
       file: [../natural/kepler_planets.csv, ../natural/bird_detection.csv,
              ../natural/docred_relations.csv, ../natural/security_bugs.csv]}
  labels:
    - {name: grid, file: "../grid/{data}.csv"}
    - {name: natural, use: observed}
  methods: [auto, plateau, select, naive, enhanced_naive, bagging, elkan_noto, bbe, tice, km, dedpul,
            upu, nnpu, nnpu_mlp, pusb, cluster, lc, pg, joint, sar_em, lbe, two_models, tm_simple,
            jerm, vae_pu_occ, oracle]
  metrics: [accuracy, prior_error, auc, propensity_mae, brier, seconds]
  reference: none
  # For the natural problems. The grid has its own splits.
  max_rows: 5000
  test_fraction: 0.3
  repeats: 2
