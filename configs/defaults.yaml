# What a pipeline gets when it does not say.
method: auto

# A pipeline's `review` section is laid over this one. A goal's own keys count for that goal alone.
review:
  corrector: kernel_correction
  folds: 10  # of the answers, for the count
  # Once there are answers, it fits h to the labels: not every method's y e is a good h.
  label_corrector: {use: logistic_correction, start: p_label}
  estimate: {chooser: neyman}
  find: {chooser: likeliest}

# Methods that only an experiment can run, because only it knows the true classes.
experiment_methods:
  oracle: {method: naive, label: truth}
# The method from whose scores an experiment measures approximation_error.
reference: oracle
