"""The authors' fit of LAMP: alternate between w and W on the training data, then smooth."""

import numpy as np

from chainlab.sequences.arrays import Floats, Integers
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.lags import decaying_weights, fit_weights
from chainlab.sequences.lamp.matrix import Matrix
from chainlab.sequences.lamp.pairs import Pairs

SWEEPS = 30  # of EM in each half step, by when it has all but converged
SEED_SHARE = 0.01  # of each row, spread over all pairs within reach before W is refitted


def fit(corpus: Corpus, order: int, iterations: float) -> tuple[Floats, Matrix]:
    """Start from the empirical W and w ~ 0.8^i; each half iteration refits w or W, w first."""
    pairs = Pairs.within(corpus, order, lag_bytes=12, pair_bytes=48)
    everything = np.ones(len(pairs.events), bool)

    def normalise(counts: Floats | Integers) -> Floats:
        totals = np.bincount(pairs.sources, counts, corpus.size)
        return (counts / np.maximum(totals, 1e-30)[pairs.sources]).astype(np.float32)

    weights = decaying_weights(order)
    chances = normalise(np.bincount(pairs.at[:, 0], minlength=len(pairs.sources)))
    for half_step in range(round(2 * iterations)):
        if half_step % 2 == 0:
            weights = fit_weights(chances[pairs.at].astype(float), weights, sweeps=SWEEPS)
            continue
        # EM cannot leave zero, so every pair within reach gets a little to start from.
        nearby = normalise(np.bincount(pairs.at.ravel()))
        chances = chances + np.float32(SEED_SHARE) * (nearby - chances)
        for _ in range(SWEEPS):
            chances = normalise(pairs.expect(everything, chances, weights)[0])

    seen = chances > 0
    sources = pairs.sources[seen]
    # Single precision leaves a row's sum off by more than the smoothing of a very common item.
    totals = np.bincount(sources, chances[seen], corpus.size)
    values = chances[seen] / totals[sources] * (corpus.counts / (corpus.counts + 2))[sources]
    one_class = np.ones((corpus.size, 1)), unigram(corpus.counts)[:, None]
    return weights, Matrix.complete(sources, pairs.targets(seen), values, *one_class, stay=0)
