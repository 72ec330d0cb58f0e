"""Exact top-k probabilities of uniform and known scores, as fractions and by another method.

The axis is cut at every end point. Within a piece all objects that fall there are exchangeable,
so given the pieces that the scores fall in, counting orders gives the probability.
"""

import itertools
from fractions import Fraction
from math import factorial, fsum, log

from hypothesis import strategies as st


def _masses(lower, upper):
    """Each object's chance of each piece, from the top down; a known score is a piece too."""
    ends = sorted({Fraction(x) for x in [*lower, *upper]}, reverse=True)
    pieces = sorted([*((x, x) for x in ends), *itertools.pairwise(ends)], reverse=True)

    def mass(low, high, top, bottom):
        if low == high:
            return Fraction(top == bottom == low)
        return (top - bottom) / (high - low) if low <= bottom and top <= high else Fraction(0)

    bounds = list(zip(map(Fraction, lower), map(Fraction, upper), strict=True))
    return [[mass(*pair, *piece) for pair in bounds] for piece in pieces]


def _probability(masses, sequence):
    k = len(sequence)
    under = {o: Fraction(1) for o in range(len(masses[0])) if o not in sequence}
    placed = [Fraction(1)] + [Fraction(0)] * (k - 1)  # the first j are in order in higher pieces
    total = Fraction(0)
    for mass in masses:
        sharing = [Fraction(1)]  # r outsiders are in this piece and the others under it
        for o in under:
            under[o] -= mass[o]
            pairs = zip([*sharing, 0], [0, *sharing], strict=True)
            sharing = [same * under[o] + fewer * mass[o] for same, fewer in pairs]
        for j in reversed(range(k)):
            run = placed[j]
            for last in range(j, k):
                run *= mass[sequence[last]]
                if not run:
                    break
                size = last - j + 1
                if last < k - 1:
                    placed[last + 1] += run / factorial(size)
                else:
                    total += run * sum(
                        chance * factorial(r) / factorial(r + size)
                        for r, chance in enumerate(map(Fraction, sharing))
                    )
    return total


def exact_probability(lower, upper, sequence):
    return _probability(_masses(lower, upper), sequence)


def every_sequence(lower, upper, k):
    masses = _masses(lower, upper)
    return {s: _probability(masses, s) for s in itertools.permutations(range(len(lower)), k)}


@st.composite
def small_cases(draw, most=6, known=True):
    """(lower, upper, k) on a coarse lattice: ties, nesting, gaps and known scores abound."""
    widths = st.sampled_from([0, 0, 1, 2, 3, 5, 9] if known else [1, 2, 3, 5, 9])
    rows = draw(st.lists(st.tuples(st.integers(0, 5), widths), min_size=1, max_size=most))
    k = draw(st.integers(1, min(len(rows), 4)))
    return [low for low, _ in rows], [low + width for low, width in rows], k


def log_plackett_luce(weights, sequence):
    """log Pr for scores whose F are powers, `weights`, of one distribution function."""
    left, total = list(weights), 0.0
    for o in sequence:
        total += log(left[o] / fsum(left))
        left[o] = 0.0
    return total


def mixed_distributions(rng, n):
    """Overlapping scores of every kind; a number is a known score."""
    from scipy import stats

    makers = [
        lambda x, s: stats.uniform(x - s, 2 * s),
        lambda x, s: stats.norm(x, s),
        lambda x, s: stats.beta(*rng.uniform(1, 6, 2), loc=x - 2 * s, scale=4 * s),
        lambda x, s: stats.laplace(x, s),
        lambda x, s: stats.triang(rng.random(), x - s, 3 * s),
        lambda x, s: stats.gamma(3, x - s, s / 2),
        lambda x, s: round(x, 1),
    ]
    return [makers[o % 7](rng.random(), rng.uniform(0.2, 1)) for o in rng.permutation(n)]


def paper_like(rng, n):
    """(lower, upper) with uniform medians and widths, as in the paper's data set 25."""
    median, half = rng.random(n), rng.random(n) / 2
    return median - half, median + half
