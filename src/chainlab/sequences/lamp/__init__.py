"""The linear additive Markov process, and the two ways to fit it."""
