# Of a fit and its analysis. general.yaml explains the form.
stacked_twins: >-
  {rows} labeled rows have an unlabeled twin with the same features, so they were taken for a list of
  positives stacked on a table of everyone; `data.design=case-control` confirms that, and
  `data.design=one-sample` takes the twins for other cases
exact_copies: >-
  {rows} are exact copies of others, label and all, and are held out together; if they are the same
  cases listed again, name the column that says so in `data.group`
groups_unweighted: >-
  {component} takes no weights, so a group's rows are held out together but each counts as a case of
  its own
nearly_all_labeled: >-
  the fit takes {percent:.0f}% of the positives to be labeled already; it would also say so if a case
  had several rows (name them with `data.group`), or if a column gave the label away (`data.ignore`)
lone_clusters: >-
  {strata} of the strata {have} only one cluster, whose variance is taken about the mean of all
  clusters; that errs on the wide side
only_ranks: >-
  the method {method} has no propensity, so with `data.design=case-control` its scores only rank the rows
roles_unused: >-
  the method {method} has no separate class and propensity models, so it fits on all columns whatever
  their roles
level_moved: >-
  held to the given prevalence, the method no longer ranked the labeled rows first; so it was fitted
  without, and only the level of its scores was moved
scores_off_level: >-
  the scores of {method} average {mean:.1f}%, and not the given {given:.1f}%; the counts follow the given
  figure, so use the scores to rank rows and not as chances
all_positive: the model calls every row positive, so it tells nothing apart; do not rely on it
constant_scores: the model gives every row the same score, so the order of its list means nothing
few_labels: >-
  with only {rows} labeled rows, the estimate follows the method's priors more than the data; the range
  was widened to all that the ranking allows
label_hole: >-
  none of the {rows} rows whose {column} is {values} is labeled, though like rows elsewhere are; they
  may hold no positives, or never have been labeled; the range spans both, and a review will tell (with
  the column in `data.propensity_features`, the default method estimates the latter)
subsets_failed: >-
  {failed} of the {subsets} subsets behind the interval of {method} could not be fitted, so it may be
  too narrow: {cause}
