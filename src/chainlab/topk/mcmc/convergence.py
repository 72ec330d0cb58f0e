"""Gelman and Rubin's classic R-hat, on the probability of each chain's current sequence."""

import math

import numpy as np

from chainlab.topk.arrays import Floats
from chainlab.topk.mcmc.target import TIE


class RunningRhat:
    """R-hat over all draws so far, in memory that does not grow with the chains' length."""

    def __init__(self, chains: int) -> None:
        self._draws = 0
        # Values are held as multiples of the largest, so that their squares cannot underflow, and
        # summed as departures from each chain's first, so that a stuck chain's are exactly 0.
        self._log_unit = -np.finfo(float).max
        self._log_first = np.zeros(chains)
        self._sum = np.zeros(chains)
        self._squares = np.zeros(chains)

    def add(self, log_values: Floats) -> None:
        """Take in further draws: log probabilities, a row a chain."""
        if self._draws == 0:
            self._log_first = log_values[:, 0].copy()
        log_unit = max(self._log_unit, log_values.max())
        shrink = math.exp(self._log_unit - log_unit)
        departures = np.exp(log_values - log_unit) - np.exp(self._log_first - log_unit)[:, None]
        self._sum = self._sum * shrink + departures.sum(axis=1)
        self._squares = self._squares * shrink**2 + np.square(departures).sum(axis=1)
        self._log_unit = log_unit
        self._draws += log_values.shape[1]

    @property
    def value(self) -> float:
        """1 if all chains are stuck on one value, inf if stuck apart, NaN with too few to tell."""
        draws = self._draws
        if draws < 2 or len(self._sum) < 2:
            return math.nan
        means = np.exp(self._log_first - self._log_unit) + self._sum / draws
        within = np.mean(self._squares - self._sum**2 / draws) / (draws - 1)
        if within <= 0:
            return 1.0 if np.ptp(means) <= TIE else math.inf
        return math.sqrt((draws - 1) / draws + np.var(means, ddof=1) / within)
