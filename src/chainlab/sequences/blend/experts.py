"""The distributions that `Blend` mixes, and the cues it weighs them by.

A saved gate has a weight for each expert and cue, in the order that `Panel.review` lists them.
Changing them changes the file format.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chainlab.sequences import grams
from chainlab.sequences.arrays import Flags, Floats, Integers, State, nest, part
from chainlab.sequences.blend import own_past
from chainlab.sequences.blend.running import RunningMeans
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.lamp import discounted
from chainlab.sequences.lamp.matrix import Matrix

FIRST = 2**30  # a lag that always reaches the trail's first item
SKIPS = np.array([(1, FIRST), (1, 3), (2, 3)], np.int32)  # lags of more Kneser-Ney contexts
TOPIC_RATES = (0.3, 0.02)  # of running means of the items' classes
RECORD_RATES = (1.0, 0.2, 0.02)  # of running means of each expert's success
RECENT = np.arange(1, 4, dtype=np.int32)  # the lags whose items' frequencies are cues
REVIEWED = 4096  # events at a time


def learn(corpus: Corpus, order: int, seed: int) -> State:
    """Fit the experts that have something to learn."""
    targets = corpus.items[corpus.events]
    weights, matrix = discounted.fit(corpus, order, None, seed)
    state = nest("lamp", {"weights": weights, **vars(matrix)})
    state |= nest("chain", vars(discounted.fit(corpus, 1, None, seed)[1]))
    for name, context in zip(_GRAMS, _contexts(corpus, corpus.events, order), strict=True):
        state |= nest(name, grams.kneser_ney(context, targets, corpus.size))
    return state | {"frequency": unigram(corpus.counts)}


_GRAMS = ["ngram", *(f"skip{number}" for number in range(len(SKIPS)))]


def _contexts(corpus: Corpus, events: Integers, order: int) -> list[Integers]:
    skipping = corpus.lagged(events, SKIPS[:, :, None])
    return [grams.marked_context(corpus, events, order), *skipping]


class Experts:
    """The fitted experts."""

    def __init__(self, state: State) -> None:
        self.frequency, self.order = state["frequency"], len(state["lamp.weights"])
        self.lamp = Matrix.from_state(part("lamp", state))
        self.chain = Matrix.from_state(part("chain", state))
        self.tables = [grams.Tables(part(name, state), len(self.frequency)) for name in _GRAMS]
        # Every level of the plain n-grams is an expert, and the top level of each other table.
        self.levels = [slice(1, None), *[slice(-1, None)] * len(SKIPS)]
        self.lags = np.arange(1, self.order + 1, dtype=np.int32)
        counts = [1, 1, self.order, len(TOPIC_RATES), self.order, *[1] * len(SKIPS)]
        ends = np.cumsum([0, *counts, own_past.EXPERTS]).tolist()
        self.groups, self.count = list(map(slice, ends, ends[1:])), ends[-1]

    @functools.cached_property
    def bases(self) -> Floats:
        """The distributions that the dense part of every prediction is a mixture of."""
        simple = [self.frequency, *(table.base for table in self.tables)]
        return np.vstack([self.chain.right.T, self.lamp.right.T, *simple])


class Review(NamedTuple):
    """What the experts say of some events. Each array has a row for each event."""

    events: Integers
    chances: Floats  # of the event's item, by expert
    active: Flags  # which experts have an opinion
    cues: Floats
    topics: Floats  # mixtures of the latent classes, by rate
    totals: Floats  # of the votes of `own_past`'s experts
    lookups: list[grams.Lookup]  # these have a column for each event


class Panel:
    """The experts at work on one corpus, going through its events in order."""

    def __init__(self, experts: Experts, corpus: Corpus) -> None:
        self.experts, self.corpus, self.past = experts, corpus, own_past.OwnPast(corpus)
        self.topics = RunningMeans(TOPIC_RATES, experts.lamp.left.shape[1], inclusive=True)
        self.records = RunningMeans(RECORD_RATES, experts.count, inclusive=False)

    def reviews(self) -> Iterator[Review]:
        """All the events, in blocks."""
        self.past.link(0, len(self.corpus.items))
        for start in range(0, len(self.corpus.events), REVIEWED):
            events = self.corpus.events[start : start + REVIEWED]
            yield self.review(events, len(events))

    def review(self, events: Integers, settled: int) -> Review:
        """The next events. Those after the first `settled` must come again in the next call."""
        corpus, experts = self.corpus, self.experts
        targets, depth = corpus.items[events], corpus.depth[events]
        sources, recent = (corpus.lagged(events[:, None], at) for at in (experts.lags, RECENT))
        current, first = recent[:, :1].copy(), depth == 1

        classes = experts.lamp.left[current[:, 0]]
        classes /= classes.sum(axis=1, keepdims=True)
        topics = self.topics.follow(classes, first, depth > 0, settled).astype(float)
        topics /= topics.sum(axis=2, keepdims=True)
        contexts = zip(experts.tables, _contexts(corpus, events, experts.order), strict=True)
        lookups = [table.look_up(context, targets) for table, context in contexts]
        by_level = list(zip(lookups, experts.levels, strict=True))
        votes, totals = self.past.votes(events)
        chances = np.concatenate(
            [
                experts.frequency[targets, None],
                experts.chain.entries(current, targets),
                experts.lamp.entries(sources, targets),
                np.einsum("erc,ec->er", topics, experts.lamp.right[targets]),
                *(found.chances[levels].T for found, levels in by_level),
                votes / np.maximum(totals, 1e-30),
            ],
            axis=1,
        )
        active = np.ones(chances.shape, bool)
        active[:, experts.groups[-1]] = totals > 0

        credit = chances / chances.sum(axis=1, keepdims=True)
        records = self.records.follow(credit, first, targets != corpus.unknown, settled)
        backoff = np.concatenate([found.backoff[levels] for found, levels in by_level]).T
        cues = [
            np.log(experts.chain.left[current].sum(axis=2)),
            np.stack([np.log(backoff), backoff == 1], axis=2).reshape(len(events), -1),
            np.log1p(totals),
            np.sqrt(records).reshape(len(events), -1),
            np.log(experts.frequency[recent]),
            (recent[:, 1:] == current) & (current != corpus.unknown),
            np.log(depth[:, None]),
            1 / depth[:, None],
        ]
        joined = np.concatenate(cues, axis=1, dtype=np.float32)
        return Review(events, chances, active, joined, topics, totals, lookups)

    def mix(self, review: Review, picked: Integers, weights: Floats) -> Floats:
        """The whole distributions at the `picked` rows of a review, with the experts' `weights`."""
        experts, events = self.experts, review.events[picked]
        frequency, chain, lamp, topics, *tables, past = (weights[:, at] for at in experts.groups)
        sources = self.corpus.lagged(events[:, None], experts.lags)
        current = sources[:, :1].copy()

        # Sampling asks one expert at a time, so those without weight are passed over.
        rows = np.zeros((len(events), self.corpus.size))
        if past.any():
            self.past.add_rows(events, past / np.maximum(review.totals[picked], 1e-30), rows)
        dense = np.zeros((len(events), len(experts.bases)))
        classes = experts.lamp.left.shape[1]
        of_chain, of_lamp, simple = (
            dense[:, :classes],
            dense[:, classes : 2 * classes],
            dense[:, 2 * classes :],
        )
        simple[:, :1] = frequency
        if chain.any():
            experts.chain.add_rows(chain, current, rows)
            of_chain += chain * experts.chain.left[current[:, 0]]
        if lamp.any() or topics.any():
            experts.lamp.add_rows(lamp, sources, rows)
            of_lamp += (lamp[:, None] @ experts.lamp.left[sources])[:, 0]
            of_lamp += (topics[:, None] @ review.topics[picked])[:, 0]
        for number, (table, found) in enumerate(zip(experts.tables, review.lookups, strict=True)):
            if tables[number].any():
                by_level = np.zeros((len(table.levels), len(events)))
                by_level[experts.levels[number]] = tables[number].T
                ranks, backoff = (
                    found.ranks.take(picked, axis=1),
                    found.backoff.take(picked, axis=1),
                )
                simple[:, 1 + number] = table.add_rows(ranks, backoff, by_level, rows)
        if len(used := np.flatnonzero(dense.any(axis=0))):
            span = slice(used[0], used[-1] + 1)
            rows += dense[:, span] @ experts.bases[span]
        return rows
