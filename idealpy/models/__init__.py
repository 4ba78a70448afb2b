"""A file a model: options, priors, Stan data, starting values and outcome probabilities."""
