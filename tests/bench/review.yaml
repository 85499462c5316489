# Reviews of the tables whose labels came from real processes. docs/results.md has the commands and
# the results. Needs PROPENSE_DATA, and the folder `natural` beside it.
version: 1
experiment:
  data:
    - file: [nhanes_diabetes.csv, nhanes_diabetes_2011_2018.csv, nhanes_kidney.csv]
      id: id
      label: diagnosed
      truth: y
    - file:
        - ../natural/nhanes_hypertension.csv
        - ../natural/nhanes_anaemia.csv
        - ../natural/nhanes_overweight.csv
        - ../natural/nhanes_hearing.csv
      id: id
      label: s
      truth: y
      ignore: [survey_weight, stratum, psu]
    - file:
        - ../natural/kepler_planets.csv
        - ../natural/bird_detection.csv
        - ../natural/docred_relations.csv
        - ../natural/security_bugs.csv
      id: id
      label: s
      truth: y
  review: {goal: find, rows: 40, rounds: 5}
  metrics: [found, found_unaided, coverage, relative_variance, seconds_a_round]
  repeats: 20
