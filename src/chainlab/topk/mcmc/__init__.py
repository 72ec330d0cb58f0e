"""The paper's Markov chain samplers and Monte Carlo estimators."""
