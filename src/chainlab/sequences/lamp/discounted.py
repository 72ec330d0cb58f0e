"""The default fit of LAMP: leave-one-out EM, with w and the smoothing tuned on held-out events.

A pair's expected count is cut into slices at KNOTS, and the pair keeps a fitted share of each
slice. What a row gives up goes to a back-off with three parts: continuation counts, the source
itself, and a low-rank model of the pairs. Probabilities are linear in each of these groups of
settings, so EM tunes them all.
"""

import dataclasses

import numpy as np

from chainlab.sequences.arrays import Flags, Floats, Integers
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.lags import decaying_weights
from chainlab.sequences.lamp import pair_loops
from chainlab.sequences.lamp.matrix import Matrix
from chainlab.sequences.lamp.pairs import Pairs

KNOTS = np.array([0, 0.5, 1.5, 4, 16, 100, 1e30])
KEPT = np.array([0.15, 0.45, 0.8, 0.9, 0.97, 0.99])  # before any evidence
BACKOFF = np.array([0.45, 0.05, 0.5])  # continuation counts, the source itself, classes
PRIOR_EVENTS = 2.0  # how much evidence those two, and the initial lag weights, count for
ROW_PRIOR = 1.5  # a count that every row gives to the back-off
LEFT_OUT = 0.85  # of an event's own share; with all of it, pairs seen once are lost
ROUNDS = 12  # at most
TOLERANCE = 1e-3  # a round must gain this much in held-out log-likelihood per event
TUNING_ENTRIES = 40_000  # held-out events x lags, at most
TUNING_SWEEPS = 10
CLASSES = 32
CLASS_SWEEPS = 50
CLASS_PAIRS = 10_000_000  # at most; the largest counts are used
SOURCE_PRIOR = 2.0  # pairs that pull a source towards an even mix of classes
TARGET_PRIOR = 1.0  # pairs per item that pull the classes towards the continuation counts
MIN_CLASS_MASS = 0.3
NEGLIGIBLE = 1e-3  # a pair that keeps less of a count is left to the back-off


@dataclasses.dataclass(frozen=True)
class Settings:
    """The lag weights, the kept share of each slice of a count, and the back-off's shares."""

    weights: Floats
    kept: Floats
    backoff: Floats


class Counts:
    """One E-step's expected counts, with the sums that smoothing needs."""

    def __init__(self, pairs: Pairs, use: Flags, chances: Floats, weights: Floats) -> None:
        self.pairs = pairs
        self.counts, self._squares = pairs.expect(use, chances, weights)
        self.slices = np.zeros((len(pairs.ends) - 1, len(KEPT)))
        pair_loops.sum_slices(self.counts, pairs.sources, KNOTS, self.slices)
        self.scale = 1 / (self.slices.sum(axis=1) + ROW_PRIOR)
        arrivals = np.zeros(len(self.scale))
        reached = np.diff(pairs.ends) > 0
        arrivals[reached] = np.add.reduceat(np.minimum(self.counts, 1), pairs.ends[:-1][reached])
        self.base = unigram(arrivals)

    def left_out(self, settings: Settings) -> Floats:
        """Each pair's probability without one typical event's own share of its count.

        An event that could vouch for itself would go to whichever lag has the rarest source.
        """
        chances = self._squares  # reused, as there may be 10^8 pairs
        np.divide(chances, self.counts, out=chances, where=self.counts > 0)
        chances *= LEFT_OUT
        np.subtract(self.counts, chances, out=chances)
        pair_loops.discount(chances, KNOTS, settings.kept)
        rest = 1 - self.slices @ settings.kept * self.scale
        sources, ends = self.pairs.sources, self.pairs.ends
        pair_loops.smooth(chances, sources, ends, self.scale, rest, self.base, settings.backoff[1])
        return chances


class Classes:
    """An aggregate Markov model (Saul and Pereira, 1997) of which pairs occur at all."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        count = min(CLASSES, size)
        self.left, self.right = 0.5 + rng.random((2, size, count), np.float32)

    def improve(self, counts: Counts, sweeps: int) -> None:
        seen = counts.counts > MIN_CLASS_MASS
        if seen.sum() > CLASS_PAIRS:
            seen = counts.counts > np.partition(counts.counts[seen], -CLASS_PAIRS)[-CLASS_PAIRS]
        sources, targets = counts.pairs.sources[seen], counts.pairs.targets(seen)
        mass = np.minimum(counts.counts[seen], 1)
        size, count = self.left.shape
        right_prior = (TARGET_PRIOR * size * counts.base).astype(np.float32)[:, None]
        for _ in range(sweeps):
            lefts, rights = np.zeros((2, size, count), np.float32)
            pair_loops.expect_classes(sources, targets, mass, self.left, self.right, lefts, rights)
            self.left *= lefts
            self.left += SOURCE_PRIOR / count
            self.left /= np.einsum("ic->i", self.left)[:, None]  # BLAS rounds by the CPU
            self.right *= rights
            self.right += right_prior / count
            self.right /= np.einsum("ic->c", self.right)


class HeldOut:
    """Events that the counts leave out, for tuning."""

    def __init__(self, corpus: Corpus, pairs: Pairs, rows: Integers) -> None:
        self.at = pairs.at[rows]
        self.sources = pairs.sources[self.at]
        self.targets = corpus.items[pairs.events[rows], None]

    def tune(
        self, counts: Counts, settings: Settings, sweeps: int, classes: Classes | None = None
    ) -> tuple[Settings, float]:
        """Better settings, and the log-likelihood per event."""
        shape, sources = self.at.shape, self.sources.ravel()
        scale = counts.scale[sources]
        own = np.clip(counts.counts[self.at.ravel()] - KNOTS[:-1, None], 0, np.diff(KNOTS)[:, None])
        own *= scale
        row = np.take(counts.slices.T * counts.scale, sources, axis=1)
        parts = np.empty((3, *shape))
        parts[0] = parts[2] = counts.base[self.targets]
        parts[1] = self.sources == self.targets
        if classes:
            left, right = classes.left[self.sources], classes.right[self.targets[:, 0]]
            parts[2] = np.einsum("elc,ec->el", left, right)
        parts = parts.reshape(3, -1)

        weights, kept, backoff = settings.weights, settings.kept, settings.backoff
        for _ in range(sweeps):
            rest, fallback = 1 - kept @ row, backoff @ parts
            chances = (kept @ own + rest * fallback).reshape(shape)
            inverse = 1 / (chances @ weights)
            pull = np.outer(inverse, weights).ravel()
            keeping = kept * (own @ pull) + PRIOR_EVENTS * KEPT
            giving = (1 - kept) * (row @ (pull * fallback)) + PRIOR_EVENTS * (1 - KEPT)
            kept = keeping / (keeping + giving)
            backoff = _shares(backoff * (parts @ (pull * rest)), BACKOFF)
            weights = _shares(weights * (inverse @ chances), decaying_weights(len(weights)))
        return Settings(weights, kept, backoff), -np.log(inverse).sum() / max(len(inverse), 1)


def fit(corpus: Corpus, order: int, rounds: int | None, seed: int) -> tuple[Floats, Matrix]:
    """Run EM for `rounds` rounds, or until the held-out events stop gaining."""
    rng = np.random.default_rng(seed)
    pairs = Pairs.within(corpus, order, lag_bytes=0, pair_bytes=32)
    training = corpus.folds(rng)[pairs.events] > 0
    rows = rng.permutation(np.flatnonzero(~training))[: TUNING_ENTRIES // order]
    held_out = HeldOut(corpus, pairs, np.sort(rows))

    settings, best = Settings(decaying_weights(order), KEPT, BACKOFF), -np.inf
    chances = np.ones(len(pairs.sources), np.float32)
    for _ in range(rounds or (ROUNDS if order > 1 else 1)):
        counts = Counts(pairs, training, chances, settings.weights)
        settings, likelihood = held_out.tune(counts, settings, TUNING_SWEEPS)
        chances = counts.left_out(settings)
        if rounds is None and likelihood < best + TOLERANCE:
            break
        best = likelihood

    classes = Classes(corpus.size, rng)
    classes.improve(counts, CLASS_SWEEPS)
    settings, _ = held_out.tune(counts, settings, 5 * TUNING_SWEEPS, classes)
    counts = Counts(pairs, np.ones_like(training), chances, settings.weights)
    classes.improve(counts, CLASS_SWEEPS // 10)
    return settings.weights, _matrix(counts, classes, settings)


def _shares(evidence: Floats, prior: Floats) -> Floats:
    total = evidence + PRIOR_EVENTS * prior
    return total / total.sum()


def _matrix(counts: Counts, classes: Classes, settings: Settings) -> Matrix:
    kept = counts.counts
    pair_loops.discount(kept, KNOTS, settings.kept)
    large = kept > NEGLIGIBLE
    sources = counts.pairs.sources[large]
    to_base, stay, to_classes = settings.backoff
    left = np.column_stack([np.full(len(counts.base), to_base), classes.left])
    left[:, 1:] *= to_classes
    right = np.column_stack([counts.base, classes.right])
    # The margin keeps rounding in single precision from pushing a row's sum past 1.
    values = kept[large] * (counts.scale * (1 - 1e-6)).astype(np.float32)[sources]
    return Matrix.complete(sources, counts.pairs.targets(large), values, left, right, stay)
