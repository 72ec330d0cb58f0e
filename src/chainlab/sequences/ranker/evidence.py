"""The candidates for the next item, and the features that `Ranker`'s network judges them by.

A saved network has a weight for each feature, in the order that `Evidence` lists them.
Changing them changes the file format.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.sequences import ranking
from chainlab.sequences.arrays import Floats, Integers
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.ranker import evidence_loops as loops
from chainlab.sequences.ranker.counts import (
    KINDS,
    PRIOR,
    Counts,
    occurrences,
    remaining,
    repeat_share,
    unit,
)

CANDIDATES = 128
GROUP_ENDS = (1, 3, 10, 30, 200)  # the history is summed in groups of lags that end at these
RECENT = 8  # each of the history's last so many items is also compared with the candidate
TIMED = 4  # and the last so many give the history's timing
ROUGH_DIMENSIONS = 64  # of the vectors that help to pick candidates
VECTOR_WEIGHT, POPULARITY_WEIGHT = 0.1, 0.01  # beside the pairs, in picking candidates
FEW_REPEATS = 0.01  # with a lower share of repeats in training, seen items are no candidates
MOST_SEEN = 0.5  # the largest share of the candidates that is kept for seen items
TOP_SCORES = 10  # the first and the last of so many candidates show how sure the counts are
FLOOR = 0.002  # added to evidence before taking its logarithm

_GROUPS = np.searchsorted(GROUP_ENDS, np.arange(GROUP_ENDS[-1]), "right")
_PAIR_GROUPS = int(_GROUPS[loops.PAIR_LAGS - 1]) + 1


class Shortlist(NamedTuple):
    """Positions x candidates. Where there are too few, the unknown item fills the row."""

    items: Integers
    scores: Floats  # by which they were picked
    ranks: Integers  # by that score, from 0

    def pick(self, rows: Integers, columns: Integers) -> "Shortlist":
        """These rows, each with its own columns."""
        at = rows[:, None], columns
        return Shortlist(self.items[at], self.scores[at], self.ranks[at])


class Evidence:
    """Counts, ready to be asked about any trails."""

    def __init__(self, counts: Counts) -> None:
        self.counts, trained = counts, counts.corpus
        self.popularity = np.log1p(trained.counts).astype(np.float32)
        self.rough = np.ascontiguousarray(unit(counts.vectors[:, :ROUGH_DIMENSIONS]))
        self.frequency = unigram(trained.counts)
        rarity = np.log1p(len(trained.items) / (trained.counts + PRIOR))
        places, first = occurrences(trained)
        rarity = (rarity / rarity[trained.items].mean()).astype(np.float32)
        sides = np.column_stack([trained.depth[places], remaining(trained)[places]])
        reach = np.minimum(sides, loops.AROUND).astype(np.int8)
        self.trails = trained.items, places, reach, first, rarity
        self.repeats = repeat_share(trained)

    def shortlist(self, corpus: Corpus, positions: Integers) -> Shortlist:
        """The CANDIDATES items that a plain sum of the evidence favours at each position."""
        counts, history = self.counts, (corpus.items, corpus.depth, positions)
        taste = self._summed(corpus, positions, self.rough).sum(axis=1)
        scores = (VECTOR_WEIGHT * taste) @ self.rough.T
        scores += POPULARITY_WEIGHT * self.popularity
        loops.add_strength(*history, counts.starts, counts.neighbours, counts.strength, scores)
        priority = np.maximum(scores, 0)
        if self.repeats < FEW_REPEATS:
            loops.mark_seen(*history, loops.MEMORY, ranking.BARRED, priority)
        else:
            kept = math.ceil(CANDIDATES * min(self.repeats, MOST_SEEN))
            loops.mark_seen(*history, kept, np.inf, priority)
        priority[:, corpus.unknown] = ranking.BARRED
        items = np.full((len(positions), CANDIDATES), corpus.unknown)
        for out, best in zip(items, ranking.best(priority, CANDIDATES), strict=True):
            out[: len(best)] = best
        ranks = np.broadcast_to(np.arange(CANDIDATES), items.shape)
        return Shortlist(items, np.maximum(np.take_along_axis(scores, items, axis=1), 0), ranks)

    def of_history(self, corpus: Corpus, positions: Integers, listed: Shortlist) -> Floats:
        """Positions x features that all the candidates share."""
        popularity = self.popularity[_recent(corpus, positions)]
        groups = unit(self._summed(corpus, positions, self.rough))
        columns = [
            np.log(corpus.depth[positions]),
            popularity[:, 0],
            popularity.mean(axis=1),
            np.einsum("pgd,pgd->pg", groups[:, :2], groups[:, 1:3]),
            np.log(listed.scores[:, [0, TOP_SCORES - 1]] + FLOOR),
        ]
        return np.column_stack(columns).astype(np.float32)

    def of_candidates(self, corpus: Corpus, positions: Integers, listed: Shortlist) -> Floats:
        """Positions x candidates x features."""
        counts, items = self.counts, listed.items
        asked = (
            corpus.items,
            corpus.depth,
            positions,
            items,
            np.full(corpus.size, loops.NO_SLOT, np.int16),
        )
        pairs = np.zeros((*items.shape, _PAIR_GROUPS, len(KINDS)), np.float32)
        loops.sum_pairs(*asked, _GROUPS, counts.starts, counts.neighbours, counts.kinds, pairs)
        votes = np.zeros((*items.shape, len(loops.VISITS), loops.VOTE_KINDS), np.float32)
        loops.sum_votes(*asked, *self.trails, votes)
        repeats = np.zeros((*items.shape, 3), np.float32)
        loops.sum_repeats(*asked, repeats)
        amounts = [_flat(pairs), _flat(votes), repeats, listed.scores[..., None]]

        recent = _recent(corpus, positions)
        groups = unit(self._summed(corpus, positions, counts.vectors))
        probes = np.concatenate([counts.vectors[recent], groups], axis=1)
        cosines = probes @ counts.vectors.take(items, axis=0).swapaxes(1, 2)
        to_recent, to_groups = cosines[:, :RECENT], cosines[:, RECENT:]
        expected = self._summed(corpus, positions, counts.followers)
        expected = unit(np.stack([expected[:, 0], expected.sum(axis=1)], axis=1))

        when = np.moveaxis(counts.timing.take(items, axis=0), 2, 0).copy()
        then = np.moveaxis(counts.timing[recent[:, :TIMED]], 2, 0)
        since = when - then[..., :1]
        others = [
            *to_groups.swapaxes(0, 1),
            to_recent.max(axis=1),
            (to_recent * to_recent * to_recent).mean(axis=1),
            *(expected @ counts.leaders.take(items, axis=0).swapaxes(1, 2)).swapaxes(0, 1),
            self.popularity[items],
            np.log1p(listed.ranks, dtype=np.float32),
            *when,
            *since,
            *abs(since),
            *abs(when - then.mean(axis=2, keepdims=True)),
        ]
        logs = [np.log(amount + FLOOR, dtype=np.float32) for amount in amounts]
        return np.concatenate([*logs, np.stack(others, axis=1).swapaxes(1, 2)], axis=2)

    def others(self, corpus: Corpus, positions: Integers, listed: Shortlist) -> Floats:
        """Positions x items: weights of the known items that are not candidates."""
        rows = np.tile(self.frequency, (len(positions), 1))
        if self.repeats < FEW_REPEATS:
            history = corpus.items, corpus.depth, positions
            loops.mark_seen(*history, loops.MEMORY, self.repeats / corpus.size, rows)
        np.put_along_axis(rows, listed.items, 0, axis=1)
        rows[:, corpus.unknown] = 0
        return rows

    def _summed(self, corpus: Corpus, positions: Integers, vectors: Floats) -> Floats:
        out = np.zeros((len(positions), len(GROUP_ENDS), vectors.shape[1]), np.float32)
        loops.sum_vectors(corpus.items, corpus.depth, positions, _GROUPS, vectors, out)
        return out


def _recent(corpus: Corpus, positions: Integers) -> Integers:
    return corpus.lagged(positions[:, None], np.arange(1, RECENT + 1))


def _flat(sums: Floats) -> Floats:
    positions, candidates, groups, kinds = sums.shape
    return sums.reshape(positions, candidates, groups * kinds)
