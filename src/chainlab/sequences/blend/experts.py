"""The distributions that `Blend` mixes, and the cues it weighs them by.

A saved gate has a weight for each expert and cue here. Changing them changes the file format.
"""

import numpy as np

from chainlab.sequences import storage
from chainlab.sequences.baselines import ngram
from chainlab.sequences.baselines.recency import bucket_of_lags
from chainlab.sequences.blend import memory_loops as memory
from chainlab.sequences.corpus import Array, Corpus, unigram
from chainlab.sequences.lamp import discounted
from chainlab.sequences.lamp.matrix import Matrix
from chainlab.sequences.storage import State

MEMORY = 4096  # the longest lag that can be repeated
FIRST = 2**30  # a lag that always reaches the trail's first item
SKIPS = [(1, FIRST), (1, 3), (2, 3)]  # the lags of further Kneser-Ney contexts
# Lag of the cue, items that must match, first and last offset of the voters, fading.
ECHOES = [
    (1, 1, 1, 1, 1.0),
    (1, 1, 1, 1, 0.8),
    (1, 1, 1, 1, 0.0),
    (1, 2, 1, 1, 0.9),
    (1, 3, 1, 1, 0.7),
    (1, 5, 1, 1, 0.5),
    (1, 1, -1, -1, 0.0),
    (1, 1, -1, -1, 0.9),
    (1, 1, 2, 2, 0.8),
    (1, 1, -6, 6, 0.9),
    (2, 1, 1, 1, 0.8),
    (2, 1, 2, 2, 0.8),
    (2, 1, -6, 6, 0.9),
]
TOPIC_RATES = (0.3, 0.02)  # of running means of the items' classes
RECORD_RATES = (1.0, 0.2, 0.02)  # of running means of each expert's success


def learn(corpus: Corpus, order: int, seed: int) -> State:
    targets, size = corpus.items[corpus.events], corpus.size
    weights, matrix = discounted.fit(corpus, order, None, seed)
    state = storage.nest("lamp", {"weights": weights, **vars(matrix)})
    state |= storage.nest("chain", vars(discounted.fit(corpus, 1, None, seed)[1]))
    for name, columns in _contexts(corpus, corpus.events, order).items():
        state |= storage.nest(name, ngram.kneser_ney(columns, targets, size))
    return state | {"frequency": unigram(corpus.counts)}


def _contexts(corpus: Corpus, positions: Array, order: int) -> dict[str, list[Array]]:
    contexts = {"ngram": list(ngram.marked_context(corpus, positions, order))}
    for number, lags in enumerate(SKIPS):
        contexts[f"skip{number}"] = [corpus.lagged(positions, lag) for lag in lags]
    return contexts


def _running_means(values: Array, restart: Array, rate: float) -> Array:
    out = np.zeros(values.shape, np.float32)
    memory.running_means(np.ascontiguousarray(values, np.float32), restart, rate, out)
    return out


class Experts:
    """The experts at work on one corpus."""

    def __init__(self, state: State, corpus: Corpus) -> None:
        self.state, self.corpus = state, corpus
        self.lamp = Matrix.from_state(storage.part("lamp", state))
        self.chain = Matrix.from_state(storage.part("chain", state))
        self.order = len(state["lamp.weights"])
        self.previous = np.empty(len(corpus.items), np.int64)
        memory.link_occurrences(corpus.items, np.full(corpus.size, -1), self.previous)
        classes = self.lamp.left[corpus.items]
        classes /= classes.sum(axis=1, keepdims=True)
        self.topics = [_running_means(classes, corpus.depth == 0, rate) for rate in TOPIC_RATES]

    def ask(self, positions: Array, targets: Array) -> tuple[Array, Array, Array]:
        """Probabilities (positions x targets x experts), who has an opinion, and how firm it is."""
        learned, firmness = self._learned(positions, targets)
        votes, totals = self._remembered(positions, targets)
        votes /= np.maximum(totals, 1e-30)[:, None, :]
        chances = np.concatenate([np.stack(learned, axis=2), votes], axis=2)
        active = np.column_stack([np.ones((len(positions), len(learned)), bool), totals > 0])
        return chances, active, np.column_stack([*firmness, np.log1p(totals)])

    def review(self) -> tuple[Array, Array, Array]:
        """For every event: the probabilities of its item, who has an opinion, and the cues."""
        corpus, events = self.corpus, self.corpus.events
        chances, active, firmness = self.ask(events, corpus.items[events, None])
        chances, depth = chances[:, 0], corpus.depth[events]
        credit = chances / chances.sum(axis=1, keepdims=True)
        records = [np.sqrt(_running_means(credit, depth == 1, rate)) for rate in RECORD_RATES]
        recent = [corpus.lagged(events, lag) for lag in (1, 2, 3)]
        cues = [
            firmness,
            *records,
            *(np.log(self.state["frequency"][items]) for items in recent),
            *(recent[0] == items for items in recent[1:]),
            np.log(depth),
            1 / depth,
        ]
        return (
            chances,
            active,
            np.concatenate(
                [cue.reshape(len(events), -1) for cue in cues], axis=1, dtype=np.float32
            ),
        )

    def _learned(self, positions: Array, targets: Array) -> tuple[list[Array], list[Array]]:
        corpus, current = self.corpus, self.corpus.lagged(positions, 1)
        chances = [self.state["frequency"][targets], self.chain.entries(current, targets)]
        firmness = [np.log(self.chain.left[current].sum(axis=1))]
        for lag in range(1, self.order + 1):
            chances.append(self.lamp.entries(corpus.lagged(positions, lag), targets))
        for topic in self.topics:
            shares = topic[positions].astype(float)
            shares /= shares.sum(axis=1, keepdims=True)
            chances.append(np.einsum("qc,qmc->qm", shares, self.lamp.right[targets]))
        for name, columns in _contexts(corpus, positions, self.order).items():
            tables = storage.part(name, self.state)
            levels = list(ngram.interpolate(tables, columns, targets, corpus.size))
            for level, backoff in levels[1:] if name == "ngram" else levels[-1:]:
                chances.append(level)
                firmness += [np.log(backoff), backoff == 1]
        return chances, firmness

    def _remembered(self, positions: Array, targets: Array) -> tuple[Array, Array]:
        corpus, buckets, rules = self.corpus, bucket_of_lags(MEMORY), np.array(ECHOES)
        trails = corpus.items, corpus.depth, self.previous

        def counters(width: int) -> tuple[Array, Array]:
            return np.zeros((*targets.shape, width)), np.zeros((len(positions), width))

        repeated, echoed = counters(buckets[-1] + 1), counters(len(rules))
        latest, votes = np.full(corpus.size, -1), np.zeros(corpus.size)
        memory.repeats(*trails, buckets, latest, positions, targets, *repeated)
        shapes, fades = rules[:, :4].astype(np.int64), rules[:, 4].copy()
        memory.echoes(*trails, shapes, fades, votes, positions, targets, *echoed)
        return np.dstack([repeated[0], echoed[0]]), np.hstack([repeated[1], echoed[1]])
