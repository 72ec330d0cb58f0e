"""Loops over a trail's own past."""

import numpy as np

from chainlab.jit import kernel
from chainlab.sequences.corpus import Array

OCCURRENCES = 64  # of a cue, at most


@kernel
def link_occurrences(items: Array, latest: Array, previous: Array) -> None:
    """`previous[t]` is the last position before t with the same item, or -1."""
    for position in range(len(items)):
        previous[position] = latest[items[position]]
        latest[items[position]] = position


@kernel
def repeats(
    items: Array, depth: Array, previous: Array, buckets: Array, latest: Array,
    positions: Array, targets: Array, out: Array, totals: Array,
) -> None:  # fmt: skip
    """Count each target's earlier occurrences by bucket of lags, and all items' in `totals`.

    Occurrences of the current item count only at lag 1. `positions` must ascend.
    """
    seen = positions[0] - depth[positions[0]]
    widths = np.zeros(totals.shape[1], np.float32)
    reach = 0
    for row in range(len(positions)):
        now = positions[row]
        while seen < now:
            latest[items[seen]] = seen
            seen += 1
        wanted = min(depth[now], len(buckets))
        while reach != wanted:
            if reach < wanted:
                widths[buckets[reach]] += 1
                reach += 1
            else:
                reach -= 1
                widths[buckets[reach]] -= 1
        for bucket in range(len(widths)):
            totals[row, bucket] = widths[bucket]
        then = previous[now - 1]
        while then >= now - reach:
            totals[row, buckets[now - then - 1]] -= 1
            then = previous[then]
        for column in range(targets.shape[1]):
            then = latest[targets[row, column]]
            if then == now - 1:
                out[row, column, 0] = 1
                continue
            while then >= now - reach:
                out[row, column, buckets[now - then - 1]] += 1
                then = previous[then]


@kernel
def echoes(
    items: Array, depth: Array, previous: Array, rules: Array, fades: Array, votes: Array,
    positions: Array, targets: Array, out: Array, totals: Array,
) -> None:  # fmt: skip
    """Let the items near earlier occurrences of a cue vote for the next item.

    A rule is (lag of the cue, how many items up to it must match, first and last offset of the
    voters). Each older match counts `fades[rule]` times as much. `votes` is all zero, and stays so.
    """
    voters = np.empty(OCCURRENCES * (np.abs(rules).max() * 2 + 1), np.int32)
    for row in range(len(positions)):
        now = positions[row]
        start = now - depth[now]
        for rule in range(len(rules)):
            cue, length = now - rules[rule, 0], rules[rule, 1]
            then = previous[cue] if cue >= start else -1
            weight, count = 1.0, 0
            for _ in range(OCCURRENCES):
                if then - length + 1 < start:
                    break
                matched = 1
                while matched < length and items[then - matched] == items[cue - matched]:
                    matched += 1
                if matched == length:
                    first, last = then + rules[rule, 2], then + rules[rule, 3]
                    for voter in range(max(first, start), min(last + 1, now)):
                        if first == last or items[voter] != items[now - 1]:
                            votes[items[voter]] += weight
                            totals[row, rule] += weight
                            voters[count] = items[voter]
                            count += 1
                    weight *= fades[rule]
                    if weight < 1e-3:
                        break
                then = previous[then]
            for column in range(targets.shape[1]):
                out[row, column, rule] = votes[targets[row, column]]
            for voter in range(count):
                votes[voters[voter]] = 0


@kernel
def running_means(values: Array, restart: Array, rate: float, out: Array) -> None:
    """Row t is the fading mean of the rows before it, back to the last restart; 0 at a restart."""
    weight = 0.0
    for row in range(len(values)):
        if restart[row]:
            weight = 0.0
            continue
        weight = weight * (1 - rate) + 1
        step = np.float32(1 / weight)
        for column in range(values.shape[1]):
            before = out[row - 1, column]
            # The offset keeps a mean of zeros from fading into slow, subnormal numbers.
            out[row, column] = (
                before + (values[row - 1, column] + np.float32(1e-12) - before) * step
            )
