"""Loops over (source, target) pairs of items, which are grouped by target.

Events are grouped by target too, so a pass over them touches one short run of pairs at a time.
"""

import numpy as np

from chainlab.jit import kernel
from chainlab.sequences.corpus import Array

SIMD = {"reassoc", "contract", "nsz", "nnan"}


@kernel
def number_pairs(
    items: Array,
    depth: Array,
    slot: Array,
    events: Array,
    pairs: Array,
    sources: Array,
    ends: Array,
) -> None:
    """Sort the events by target, then give each event's pair at each lag a number.

    `slot[j]` comes in as the first row for target j. Target j's pairs end at `ends[j + 1]`.
    """
    for position in range(len(items)):
        if depth[position] > 0:
            events[slot[items[position]]] = position
            slot[items[position]] += 1
    latest = np.full(len(slot), -1, np.int32)
    row = count = 0
    for target in range(len(slot)):
        while row < slot[target]:
            position = events[row]
            for lag in range(pairs.shape[1]):
                source = items[position - min(lag + 1, depth[position])]
                if latest[source] < ends[target]:
                    latest[source] = count
                    sources[count] = source
                    count += 1
                pairs[row, lag] = latest[source]
            row += 1
        ends[target + 1] = count


@kernel(fastmath=SIMD)
def expect(
    pairs: Array, use: Array, chances: Array, weights: Array, counts: Array, squares: Array
) -> None:
    """Share each used event among its lags; sum the shares, and their squares, by pair."""
    for row in range(len(pairs)):
        if not use[row]:
            continue
        total = 1e-300
        for lag in range(len(weights)):
            total += weights[lag] * chances[pairs[row, lag]]
        scale = 1 / total
        for lag in range(len(weights)):
            pair = pairs[row, lag]
            share = weights[lag] * chances[pair] * scale
            counts[pair] += share
            squares[pair] += share * share


@kernel(fastmath=SIMD)
def sum_slices(counts: Array, sources: Array, knots: Array, sums: Array) -> None:
    """For each source, sum the part of its counts that lies between neighbouring knots."""
    for pair in range(len(counts)):
        for piece in range(len(knots) - 1):
            if counts[pair] <= knots[piece]:
                break
            sums[sources[pair], piece] += min(counts[pair], knots[piece + 1]) - knots[piece]


@kernel(fastmath=SIMD)
def discount(counts: Array, knots: Array, kept: Array) -> None:
    """Keep the share `kept[s]` of each count's slice s."""
    for pair in range(len(counts)):
        total = 0.0
        for piece in range(len(kept)):
            total += kept[piece] * max(min(counts[pair], knots[piece + 1]) - knots[piece], 0.0)
        counts[pair] = total


@kernel(fastmath=SIMD)
def smooth(
    values: Array, sources: Array, ends: Array, scale: Array, rest: Array, base: Array, stay: float
) -> None:
    """Turn discounted counts into probabilities; a row's `rest` goes to `base` or stays put."""
    for target in range(len(base)):
        for pair in range(ends[target], ends[target + 1]):
            source = sources[pair]
            backoff = (1 - stay) * base[target] + (stay if source == target else 0.0)
            values[pair] = values[pair] * scale[source] + rest[source] * backoff


@kernel(fastmath=SIMD)
def expect_classes(
    sources: Array, targets: Array, mass: Array, left: Array, right: Array,
    lefts: Array, rights: Array,
) -> None:  # fmt: skip
    """The sums for one EM step on `mass` ~ `left @ right.T`."""
    for pair in range(len(mass)):
        source, target = np.uint32(sources[pair]), np.uint32(targets[pair])
        total = np.float32(1e-30)
        for group in range(left.shape[1]):
            total += left[source, group] * right[target, group]
        ratio = mass[pair] / total
        for group in range(left.shape[1]):
            lefts[source, group] += ratio * right[target, group]
        for group in range(left.shape[1]):
            rights[target, group] += ratio * left[source, group]


@kernel(fastmath=SIMD)
def entries(
    starts: Array, columns: Array, values: Array, left: Array, right: Array, stay: Array,
    sources: Array, targets: Array, out: Array,
) -> None:  # fmt: skip
    """Entries of a sparse matrix plus `left @ right.T` plus the diagonal `stay`."""
    for row in range(len(sources)):
        source = sources[row]
        for column in range(targets.shape[1]):
            target = targets[row, column]
            total = stay[source] if source == target else 0.0
            for group in range(left.shape[1]):
                total += left[source, group] * right[target, group]
            low, width = starts[source], starts[source + 1] - starts[source]
            while width > 1:
                half = width // 2
                low += half if columns[low + half] <= target else 0
                width -= half
            out[row, column] = total + (values[low] if width and columns[low] == target else 0.0)
