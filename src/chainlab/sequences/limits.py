"""Bounds of the models' settings. Light, so that a config can be checked quickly."""

MAX_ORDER = 256
MAX_NGRAM_ORDER = 32
MAX_ITERATIONS = 100
MAX_LSTM_STEPS = 10_000_000
MAX_LSTM_UNITS = 4096
MAX_SAMPLE_LENGTH = 100_000_000
MAX_THEORY_WINDOWS = 4096  # states ^ order
MAX_THEORY_STEPS = 20_000_000  # steps x walks
MAX_SEED = 2**32 - 1
MAX_LAGGED_EVENTS = 2_000_000_000  # events x order; pairs are numbered in 32 bits
