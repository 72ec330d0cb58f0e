"""Slow, plain versions of the sequence models, written from their definitions."""

from collections import Counter, defaultdict

import numpy as np

START = object()


def planted_trails(weights, matrix, trails, length, seed):
    rng = np.random.default_rng(seed)
    walks = np.empty((trails, length), int)
    walks[:, 0] = rng.integers(len(matrix), size=trails)
    for time in range(1, length):
        chances = sum(w * matrix[walks[:, max(time - i, 0)]] for i, w in enumerate(weights, 1))
        walks[:, time] = (chances.cumsum(axis=1)[:, :-1] < rng.random((trails, 1))).sum(axis=1)
    return walks.tolist()


def initial_lamp(trails, order, history, item):
    """The empirical W with the authors' smoothing, and weights proportional to 0.8^i."""
    counts = Counter(x for trail in trails for x in trail)
    frequency = (counts[item] + 0.25) / (counts.total() + 0.25 * (len(counts) + 1))
    total = 0
    for lag in range(1, order + 1):
        source = history[max(len(history) - lag, 0)]
        after = [t[i + 1] for t in trails for i in range(len(t) - 1) if t[i] == source]
        share = 2 / (counts[source] + 2) if after else 1
        row = (1 - share) * after.count(item) / max(len(after), 1) + share * frequency
        total += 0.8**lag * row
    return total / sum(0.8**lag for lag in range(1, order + 1))


def naive_ngram(trails, order, history, item):
    size = len({x for trail in trails for x in trail}) + 1
    for length in range(order, -1, -1):

        def context(items, length=length):
            return [items[max(len(items) - lag, 0)] for lag in range(1, length + 1)]

        after = [
            t[i] for t in trails for i in range(1, len(t)) if context(t[:i]) == context(history)
        ]
        if after:
            return 0.999 * after.count(item) / len(after) + 0.001 / size
    raise AssertionError("no transitions")


def kneser_ney(trails, order, history, item):
    """Chen and Goodman's recursion; grams that begin a trail keep their plain counts."""
    grams = [Counter() for _ in range(order + 1)]
    for trail in trails:
        marked = [START, *trail]
        for end in range(2, len(marked)):
            gram = tuple(marked[max(end - order, 0) : end + 1])
            grams[len(gram) - 1][gram] += 1
    for length in range(order, 0, -1):
        grams[length - 1].update(gram[1:] for gram in grams[length])

    chance, marked = 1 / (len({x for trail in trails for x in trail}) + 1), [START, *history]
    for length in range(min(order, len(marked)) + 1):
        n = Counter(grams[length].values())
        discounts = [0.5, 1.0, 1.5]
        once, twice = max(n[1], 1), max(n[2], 1)
        for c in (1, 2, 3):
            estimate = n[c] and c - (c + 1) * once / (once + 2 * twice) * max(n[c + 1], 1) / n[c]
            if estimate > 1e-9:
                discounts[c - 1] = estimate
        after = defaultdict(int)
        for gram, count in grams[length].items():
            if list(gram[:-1]) == marked[len(marked) - length :]:
                after[gram[-1]] = count
        if after:
            taken = {x: discounts[min(count, 3) - 1] for x, count in after.items()}
            total = sum(after.values())
            chance = (after[item] - taken.get(item, 0) + sum(taken.values()) * chance) / total
    return chance
