"""A sequence model of your own: what followed the current item, mixed with what is popular."""

from collections import Counter, defaultdict
from itertools import pairwise

UNSEEN = 1e-4  # the probability that is left for an item that training did not see
PRIOR = 5  # popularity counts for as much as this many steps from the current item


def fit(trails):
    counts, followers = Counter(), defaultdict(Counter)
    for trail in trails:
        counts.update(trail)
        for item, following in pairwise(trail):
            followers[item][following] += 1
    total = counts.total()

    def predict(history):
        seen = followers.get(history[-1], Counter())
        scale = (1 - UNSEEN) / (seen.total() + PRIOR)
        popular = scale * PRIOR / total
        chances = {item: popular * count for item, count in counts.items()}
        for item, count in seen.items():
            chances[item] += scale * count
        return chances

    return predict
