# What a pipeline gets when it does not say.
method: auto
