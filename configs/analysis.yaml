# The further fits behind a summary's interval, range and bias test. A pipeline's `analysis` section
# is laid over this file. docs/analysis.md explains each key.
rows: 50000
resamples: 20
resample_rows: 4000

assumptions:
  - name: constant propensity
    meaning: Every positive is as likely to be labeled as any other.
    propensity: plateau
  - name: probabilistic gap
    meaning: The clearer a positive, the likelier its label.
    propensity: {use: pg, posterior: logistic}
  - name: column roles
    meaning: Class and labeling each depend only on the columns named for them.
    needs_roles: true
    propensity: joint

label_model: {method: naive}

bias_test:
  constant: {propensity: plateau}
  constant_with_roles: {propensity: {use: joint, constant_propensity: true}}
  free_with_roles: {propensity: joint}
