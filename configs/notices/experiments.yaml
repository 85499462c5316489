absent_metric: "no cell has the metric {metric}: these methods or labels do not give what it needs"
fixed_split: "experiment.{key} has no effect: labels from a file are run once, on the rows it lists"
no_verified_test_rows: >-
  no verified row stands for the unlabeled test rows, so the classes judge nothing here; use fewer folds
cell_failure: "{cause}"

# Each starts the sentence of a failure or of a warning that cells have in common.
one_cell_failed: "1 run failed, that of {method} on {data} under {labels} labels, repeat {repeat}"
one_cell_warned: "in the run of {method} on {data} under {labels} labels, repeat {repeat}"
cells_failed: "{cells} runs failed, first that of {method} on {data} under {labels} labels, repeat {repeat}"
cells_warned: "in {cells} runs, first that of {method} on {data} under {labels} labels, repeat {repeat}"

# Caveats, which stand beside the tables.
judged_by_verified_rows: >-
  The classes are known only for the labeled and the verified rows. The verified ones stand for all
  unlabeled rows, which is right only if they were drawn at random, with equal chances or with those in
  verified_probability. No method learned from them.
judged_by_labels: >-
  No true class is known, so these tables show only which method predicts the labels best. They cannot
  show which finds the hidden positives, or has the right prevalence or propensity: methods that disagree
  on all three can fit the labels equally well. Verify a few hundred random rows to compare those.
proxy_auc_favours_bias: >-
  Proxy AUC orders methods as the true AUC does only if every positive is as likely to be labeled. Under
  biased labels it favours a method that copies the bias.
told_the_prevalence: >-
  A method marked {mark} was told the true share of positives among the training rows, which the others
  had to estimate or do without.
tested_against_the_best: >-
  Where more than {most} methods are ranked, each is tested against the best alone, with Bonferroni's
  adjustment for all pairs in place of Holm's.
