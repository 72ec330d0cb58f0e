"""Generators of synthetic data sets, so that the default run needs no network."""
