"""What `Ranker` counts in the training trails: each item's neighbours, vectors and timing."""

import dataclasses
import functools

import numpy as np
from scipy import sparse

from chainlab.jit import kernel
from chainlab.sequences import memory
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus

WINDOW = 20  # the widest gap between the items of a pair
NEIGHBOURS = 500  # an item keeps the strongest so many
PRIOR = 5.0  # added to each total and count, so that one chance pair is weak evidence
ROW_POWER, COLUMN_POWER = 0.6, 0.2  # a pair's count is divided by its items' counts to these
DIMENSIONS = 128  # of the item vectors
SPARE_DIMENSIONS, POWER_STEPS = 16, 3  # of the randomised eigenvectors
ORDER_GAPS = ([1], [2, 4])  # each gives one estimate of which items come before which
ORDER_STEPS = 60  # of conjugate gradients
BYTES_A_NEIGHBOUR, BYTES_AN_ITEM, BYTES_AN_EVENT = 64, 5000, 150

_GAP = np.arange(-WINDOW, WINDOW + 1)
_FAR = np.maximum(abs(_GAP), 1)
# The kinds of pair: what each gap counts for, and the kind's part in a pair's overall strength.
KINDS = {
    "next": (_GAP == 1, 0.5),
    "soon after": (((_GAP > 1) & (_GAP <= 4)) / _FAR, 0.3),
    "after": ((_GAP > 0) / np.sqrt(_FAR), 1.0),
    "just before": (((_GAP < 0) & (_GAP >= -3)) / _FAR, 0.3),
    "before": ((_GAP < 0) / np.sqrt(_FAR), 0.7),
}
_FORWARD = np.array([weights[:WINDOW].sum() == 0 for weights, _ in KINDS.values()], np.float32)


@dataclasses.dataclass(frozen=True)
class Counts:
    """The training trails and what is counted from them."""

    items: Integers  # items and depth are the trails, as in a Corpus
    depth: Integers
    starts: Integers  # item i's neighbours are neighbours[starts[i]:starts[i + 1]]
    neighbours: Integers
    kinds: Floats  # neighbours x KINDS
    strength: Floats  # of each neighbour
    vectors: Floats  # items that have the same neighbours point the same way
    followers: Floats  # the mean vector of the items that come after each item
    leaders: Floats  # and of those that come before it
    timing: Floats  # items x measures of how late in a trail the item tends to come

    @classmethod
    def of(cls, corpus: Corpus, timing: bool, rng: np.random.Generator) -> "Counts":
        """Count a corpus. Without `timing`, that array has no columns."""
        most = int(np.minimum(2 * WINDOW * corpus.counts, min(NEIGHBOURS, corpus.size)).sum())
        memory.require(
            BYTES_A_NEIGHBOUR * most
            + BYTES_AN_ITEM * corpus.size
            + BYTES_AN_EVENT * len(corpus.items),
            f"Ranker on {len(corpus.events):,} events of {corpus.size - 1:,} items",
            "Merge rare items with min_count, or use fewer trails.",
        )
        starts, neighbours, kinds, strength = _neighbours(corpus, most)

        def matrix(values: Floats) -> sparse.csr_array:
            return sparse.csr_array((values, neighbours, starts), (corpus.size, corpus.size))

        vectors = _leading_directions(matrix(strength), rng)
        forward = matrix(kinds @ _FORWARD)
        around = unit(forward @ vectors), unit(forward.T @ vectors)
        when = _timing(corpus) if timing else np.empty((corpus.size, 0), np.float32)
        table = starts, neighbours, kinds, strength
        return cls(corpus.items, corpus.depth, *table, vectors, *around, when)

    @classmethod
    def from_state(cls, state: State) -> "Counts":
        """The counts whose arrays are among a model's."""
        return cls(*(state[field.name] for field in dataclasses.fields(cls)))

    @functools.cached_property
    def corpus(self) -> Corpus:
        """The training trails."""
        return Corpus(self.items, self.depth, len(self.vectors))


def unit(vectors: Floats) -> Floats:
    """The vectors along the last axis, scaled to length 1. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...d,...d", vectors, vectors) + 1e-12)[..., None]


def remaining(corpus: Corpus) -> Integers:
    """For each position, how many items of its own trail follow it."""
    lengths = np.diff(corpus.starts)
    return (np.repeat(lengths, lengths) - 1 - corpus.depth).astype(np.int32)


def occurrences(corpus: Corpus) -> tuple[Integers, Integers]:
    """The positions sorted by item, and where each item's start."""
    return np.argsort(corpus.items, kind="stable"), np.append(0, np.cumsum(corpus.counts))


def repeat_share(corpus: Corpus) -> float:
    """The share of events whose item came earlier in their own trail; never quite 0."""
    trail = np.cumsum(corpus.depth == 0)
    keys = np.sort(trail * corpus.size + corpus.items)
    return (np.count_nonzero(np.diff(keys) == 0) + 0.1) / (len(corpus.events) + 1)


def _neighbours(corpus: Corpus, most: int) -> tuple[Integers, Integers, Floats, Floats]:
    gaps = np.column_stack([weights for weights, _ in KINDS.values()]).astype(np.float32)
    parts = np.array([part for _, part in KINDS.values()], np.float32)
    by_column = ((corpus.counts + PRIOR) ** -COLUMN_POWER).astype(np.float32)
    starts = np.zeros(corpus.size + 1, np.int64)
    neighbours, strength = np.empty(most, np.int32), np.empty(most, np.float32)
    kinds = np.empty((most, len(KINDS)), np.float32)
    trails = corpus.items, corpus.depth, remaining(corpus), *occurrences(corpus)
    _count_pairs(*trails, gaps, parts, by_column, starts, neighbours, kinds, strength)
    return starts, neighbours[: starts[-1]], kinds[: starts[-1]], strength[: starts[-1]]


@kernel
def _count_pairs(
    items: Integers, depth: Integers, remaining: Integers, places: Integers, first: Integers,
    gaps: Floats, parts: Floats, by_column: Floats,
    starts: Integers, neighbours: Integers, kinds: Floats, strength: Floats,
) -> None:  # fmt: skip
    """Count one item's pairs at a time, scale them, and keep the NEIGHBOURS strongest."""
    size, width = len(by_column), len(parts)
    sums, totals = np.zeros((size, width), np.float32), np.zeros(width, np.float32)
    met, met_by = np.empty(size, np.int32), np.full(size, -1, np.int32)
    overall, kept = np.empty(size, np.float32), 0
    for source in range(size):
        count = 0
        for place in places[first[source] : first[source + 1]]:
            for gap in range(-min(WINDOW, depth[place]), min(WINDOW, remaining[place]) + 1):
                other = items[place + gap]
                if gap != 0 and met_by[other] != source:
                    met_by[other], met[count] = source, other
                    count += 1
                for kind in range(width):
                    sums[other, kind] += gaps[WINDOW + gap, kind]
        totals[:] = PRIOR
        for other in met[:count]:
            for kind in range(width):
                totals[kind] += sums[other, kind]
        for kind in range(width):
            totals[kind] **= -ROW_POWER
        low = high = np.float32(0)
        for at in range(count):
            overall[at] = 0
            for kind in range(width):
                sums[met[at], kind] *= totals[kind] * by_column[met[at]]
                overall[at] += sums[met[at], kind] * parts[kind]
            if count > NEIGHBOURS:
                high = max(high, overall[at])
        for _ in range(20 if count > NEIGHBOURS else 0):  # bisect for the weakest that is kept
            middle, above = np.float32((low + high) / 2), 0
            for at in range(count):
                above += overall[at] > middle
            low, high = (middle, high) if above > NEIGHBOURS else (low, middle)
        for at in range(count):
            if overall[at] > high:
                neighbours[kept], strength[kept] = met[at], overall[at]
                for kind in range(width):
                    kinds[kept, kind] = sums[met[at], kind]
                kept += 1
            sums[met[at]] = 0
        starts[source + 1] = kept


def _leading_directions(pairs: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """Unit item vectors from the symmetrised matrix's leading eigenvectors (Halko et al., 2011)."""
    both = (pairs + pairs.T).tocsr()
    basis = rng.standard_normal((pairs.shape[0], DIMENSIONS + SPARE_DIMENSIONS), np.float32)
    for _ in range(POWER_STEPS):
        wide = (both @ basis).astype(float)
        squares, axes = np.linalg.eigh(wide.T @ wide)
        # With few items the basis has more directions than the matrix; these become zero.
        scale = np.where(squares > 1e-9 * squares[-1], np.maximum(squares, 1e-300) ** -0.5, 0)
        basis = (wide @ (axes * scale)).astype(np.float32)
    image = both @ basis
    values, axes = (array[..., : -DIMENSIONS - 1 : -1] for array in np.linalg.eigh(basis.T @ image))
    return unit(image @ (axes / np.sqrt(abs(values) + 1e-3)))


def _timing(corpus: Corpus) -> Floats:
    """Each item's mean share of the way along its trails, then an order of all items by gaps.

    The order is the least-squares fit of "one more than the item before" (Jiang et al., 2011).
    """
    from scipy.sparse import linalg

    along = corpus.depth / np.maximum(corpus.depth + remaining(corpus), 1)
    total = np.bincount(corpus.items, along, corpus.size)
    columns = [(total + PRIOR / 2) / (corpus.counts + PRIOR)]
    for gaps in ORDER_GAPS:
        pairs = sparse.csr_array((corpus.size, corpus.size))
        for gap in gaps:
            later = np.flatnonzero(corpus.depth >= gap)
            at = corpus.items[later - gap], corpus.items[later]
            pairs += sparse.csr_array((np.ones(len(later)), at), pairs.shape)
        both = pairs + pairs.T
        degree = both.sum(axis=0) + len(gaps)  # the excess pulls a rare item towards 0
        laplacian, surplus = sparse.diags_array(degree) - both, pairs.sum(0) - pairs.sum(1)
        inverse = sparse.diags_array(1 / degree)
        columns.append(linalg.cg(laplacian, surplus, maxiter=ORDER_STEPS, M=inverse)[0])
    return np.column_stack(columns).astype(np.float32)
