# What a pipeline gets when it does not say.
method: auto

# Methods that only an experiment can run, because only it knows the true classes.
experiment_methods:
  oracle: {method: naive, label: truth}
# The method from whose scores an experiment measures approximation_error.
reference: oracle
