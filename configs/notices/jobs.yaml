# Of settings, of tables in a program's memory, and of scoring a new table.
entry_dropped: "{entry} is no longer in data.{key}: a list that is given replaces the pipeline's own"
truth_is_absent: >-
  data.truth: the table has no column {column}; if it has the true classes under another name, they are a feature
positive_is_for_files: >-
  data.positive: applies to files that the model scores, not to the labels that came with this table
few_labels_in_sample: >-
  beside so small a sample of the others, the {labeled} labeled rows weigh as {worth:.0f} would, so the method's
  priors count for much; raise `max_rows`
drift_cannot_be_seen: this model holds no profile of its training table, so drift cannot be seen; fit it again
column_set_aside: >-
  column {column} lies beyond what training saw, as a date does, so the estimate takes no account of it
columns_drifted: >-
  columns have moved by more than a new share of positives explains, so the estimate may be off by more than its
  interval says
estimate_rests_on_assumption: >-
  the model has seen no checked rows, so this estimate rests on its assumption as the fit's own did
no_propensity_to_weight_by: >-
  no propensity was given, so the labeled rows are only compared with the unlabeled ones; for accuracy and precision,
  name the model that is to weight the labels in `propensity_model`
propensities_floored: "{rows} labeled rows have a propensity below {floor}, and count as that"
figure_clipped: >-
  a weighted figure fell outside 0 to 1, and was moved to that end: the labels are too few, or the propensity does
  not fit this table
