# The further fits behind a summary's interval, range and bias test. A pipeline's `analysis` section
# is laid over this file.

# Both numbers of rows grow up to fourfold when labels are rare, and shrink as much for long rows.
rows: 50000          # a larger table is sampled for the range and the bias test
resamples: 20        # fits behind the interval of a method that reports no standard error
resample_rows: 4000  # in each of those; their spread is scaled by the square root of the rows

# The range spans these. Each has a name, a method, and perhaps a meaning and needs_roles.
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

# Says how many labels to expect of a group.
label_model: {method: naive}

# The test compares the last two. `constant` fits the readings for few labels, and for a group
# without any.
bias_test:
  constant: {propensity: plateau}
  constant_with_roles: {propensity: {use: joint, constant_propensity: true}}
  free_with_roles: {propensity: joint}
