"""The probability of one sequence, to a relative error of 1e-6 however small it is.

The paper's Equation 4 is a chain of one-dimensional integrals: A_0 = 1, A_j(x) is the integral of
f_j A_(j-1) from x upwards, and Pr is the integral of f_k A_(k-1) G, where G is the product of the
other objects' F. All of it is done in logs, on a mesh that is refined where this sequence needs it.
"""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from chainlab import checks
from chainlab.topk import limits
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.objects import Scores
from chainlab.topk.scores.tables import ScoresLike, as_scores

_TOLERANCE = 1e-6  # on the sum of the cells' error estimates, which overstate the error
_ROUNDS = 600
_LOG_UNDERFLOW = -700.0
# Below this log Pr the factors are too steep to resolve, and the tolerance applies to the log.
_LOG_REMOTE = -1e6
_STEEP = 15.0  # a change in a log across one cell
_TO_EDGES = mesh.interpolation(np.array([0.0, 1.0])).T


class _Table(NamedTuple):
    """Logs of what the integral needs, with the cell as the first axis."""

    cells: Floats
    density: Floats  # cell, slot, node
    mass: Floats  # cell, slot: from F, so it sees a peak that falls between the nodes
    rest: Floats  # cell, nodes and edges: G


def probability(scores: ScoresLike, sequence: Iterable[Hashable]) -> float:
    """The probability that `sequence` is the top k, in that order.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        sequence: The ids of k objects, best first.

    Example:
        >>> from chainlab.topk import Scores
        >>> hotels = Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC")
        >>> round(probability(hotels, ["A", "B"]), 6)
        0.375
    """
    return math.exp(log_probability(scores, sequence))


def log_probability(scores: ScoresLike, sequence: Iterable[Hashable]) -> float:
    """The natural logarithm of `probability`, which does not underflow; -inf if impossible.

    >>> from chainlab.topk import Scores
    >>> round(log_probability(Scores.normal([100, 0], 1), [1]), 2)
    -2505.18
    """
    scores = as_scores(scores)
    positions = scores.positions(sequence)
    checks.whole("The length of the sequence", len(positions), 1, limits.MAX_K)
    if isinstance(scores, Draws):
        logs = scores.log_chances(positions)
        return min(float(np.logaddexp.reduce(logs)) - math.log(len(logs)), 0.0)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return min(_integrate(scores, positions), 0.0)


def _integrate(scores: Scores, sequence: Ints) -> float:
    rest = np.delete(np.arange(len(scores)), sequence)
    cells = _first_mesh(scores, sequence, rest)
    if not len(cells):
        return -math.inf
    ends = tabulate.breakpoints(scores, rest, cells[0, 0, 0], cells[-1, 1, 0])
    kinks, jumps = ends[ends[:, 2] == 0, 0], ends[ends[:, 2] == 1, 0]
    table = _tabulate(scores, sequence, rest, cells)
    for _ in range(_ROUNDS):
        total, errors, log_bounds = _estimate(table)
        gap = abs(log_bounds.max() - total)
        if errors.sum() <= _TOLERANCE or (
            total < _LOG_REMOTE and gap <= -_TOLERANCE * total < np.inf
        ):
            return total
        # Far from the answer every cell looks important, so the worst go first.
        rough = errors >= max(_TOLERANCE / len(errors), min(errors.max() * 1e-9, 1.0))
        if -np.inf < total < _LOG_REMOTE:
            rough |= log_bounds >= log_bounds.max() - 0.75 * gap
        if table.density.size > limits.MAX_TABLE // 4:
            break
        fresh = _tabulate(scores, sequence, rest, _divide(table.cells[rough], kinks, jumps))
        parts = [np.concatenate([old[~rough], new]) for old, new in zip(table, fresh, strict=True)]
        order = mesh.ascending(parts[0])
        table = _Table(*(part[order] for part in parts))
    raise limits.too_sharp(table.cells[errors.argmax(), 0, 0])


def _first_mesh(scores: Scores, sequence: Ints, rest: Ints) -> Floats:
    """Cells over all scores that the sequence can take; none if it is impossible."""
    lower, upper = scores.lower[sequence], scores.upper[sequence]
    floor = max(scores.lower[rest].max(initial=-np.inf), lower[-1])
    if (np.minimum.accumulate(upper) < np.maximum(lower, floor)).any():
        return np.empty((0, 2, 3))
    marks = []
    for log_tail in (-2.0, -12.0, -40.0, _LOG_UNDERFLOW):
        low, high = scores.reach(log_tail)
        marks += [low[sequence], high[sequence]] if log_tail > -100 else []
        marks.append(np.array([low[sequence].min(), low.max(), high.max()]))
    ends = np.concatenate(marks)
    margin = np.ptp(ends)  # an unlikely sequence pushes scores past the ends of the others'
    low, high = max(floor, ends.min() - margin), min(upper[0], ends.max() + margin)
    ends = np.append(ends.clip(low, high), [low, high])
    if scores.families:  # a heavy tail spans many powers of ten, too many to cut evenly
        start, stop = (side[sequence] for side in scores.reach(-2.0))
        steps = (stop.max() - start.min()) * 1e3 ** np.arange(1, 100)
        ends = np.concatenate([ends, start.min() - steps, stop.max() + steps]).clip(low, high)
    return mesh.between(
        np.vstack([mesh.at(ends), tabulate.breakpoints(scores, sequence, low, high)])
    )


def _tabulate(scores: Scores, sequence: Ints, rest: Ints, cells: Floats) -> _Table:
    density = tabulate.log_density(scores, sequence, cells).transpose(1, 0, 2)
    mass = tabulate.cell_masses(tabulate.log_cdf(scores, sequence, cells)).T
    below = tabulate.totals(scores, rest, mesh.points(cells, mesh.NODES_AND_EDGES))[0]
    return _Table(cells, density, mass, below)


def _divide(cells: Floats, kinks: Floats, jumps: Floats) -> Floats:
    """Cut each cell in four: at breakpoints of G if it holds any, or else evenly."""
    edges = mesh.points(cells, np.linspace(0, 1, 5))
    lower, upper = cells[:, 0], cells[:, 1]
    opens = (lower[:, 1:] == 0).all(axis=1) & np.isin(lower[:, 0], jumps) & (mesh.widths(cells) > 0)
    edges[opens, 1:-1] = mesh.at(lower[opens, :1], 1.0)
    first = np.searchsorted(kinks, lower[:, 0], side="right")
    count = np.searchsorted(kinks, upper[:, 0], side="left") - first
    kinked = count > 0
    picks = first[kinked, None] + count[kinked, None] * np.arange(1, 4) // 4
    edges[kinked, 1:-1] = mesh.at(kinks[picks])
    return mesh.joining(edges)


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """Values divided by the largest along the last axis, and the log of that largest."""
    peak = logs.max(axis=-1)
    return np.exp(logs - np.where(peak > -np.inf, peak, 0)[..., None]), peak


def _roughness(values: Floats) -> Floats:
    """How far scaled values at a cell's nodes are from a polynomial of lower degree."""
    return np.abs(values @ mesh.TO_LEGENDRE[-2:].T).sum(axis=-1)


def _integrals(logs: Floats) -> tuple[Floats, Floats, Floats]:
    """From an integrand's logs at the nodes: the log of its integral over each cell and from each
    node to its cell's top, and its roughness."""
    values, peak = _scaled(logs)
    whole = peak + np.log(values @ mesh.WEIGHTS)
    inside = peak[:, None] + np.log((values @ mesh.ABOVE).clip(min=0))
    # An exponential too steep for Gauss's rule has the integral value / slope at its high end.
    steep = np.flatnonzero(np.abs(logs[:, 0] - logs[:, -1]) > _STEEP)
    relative = logs[steep] - peak[steep, None]
    slopes = np.abs(relative @ mesh.SLOPES)
    straight = slopes.min(axis=1) > 0.9 * slopes.max(axis=1)
    steep, relative, slopes = steep[straight], relative[straight], slopes[straight]
    whole[steep] = peak[steep] + (relative @ _TO_EDGES - np.log(slopes[:, [0, -1]])).max(axis=1)
    rises = relative[:, -1:] > relative[:, :1]
    above = np.where(rises, whole[steep, None], logs[steep] - np.log(slopes))
    inside[steep] = above + np.log(-np.expm1(-slopes * (1 - mesh.NODES)))
    return whole, inside, _roughness(values)


def _estimate(table: _Table) -> tuple[float, Floats, Floats]:
    """log Pr on this mesh; and for each cell its share of the relative error, and the log of an
    upper bound on the part of Pr that has one of the sequence's scores there."""
    count, k, _ = table.density.shape
    densities, peaks = _scaled(table.density)
    gauss_mass = peaks + np.log(densities @ mesh.WEIGHTS)
    # Where 1 - F has underflowed, the density at the cell's edges bounds the mass instead.
    at_edges = (table.density @ _TO_EDGES).max(axis=-1).clip(max=_LOG_UNDERFLOW)
    lost = (table.mass == -np.inf) & (table.density.min(axis=-1) > -1e12)
    mass = np.maximum(np.where(lost, at_edges, table.mass), gauss_mass)
    # A difference of two values of F is too noisy to show less than a gross miss.
    missed = np.nan_to_num(np.abs(np.expm1(gauss_mass - table.mass)), posinf=0.0)
    rough = _roughness(densities) + np.where(missed > 1e-3, missed.clip(max=1), 0)

    # Down the slots: A_(j-1) at the nodes, and an upper bound for it over each cell.
    above, most_above = np.zeros((count, mesh.ORDER)), np.zeros((k, count))
    for j in range(k):
        integrand = table.density[:, j] + above
        whole, inside, roughness = _integrals(integrand)
        rough[:, j] += roughness
        if j + 1 < k:
            most_above[j + 1] = _from_top(most_above[j] + mass[:, j])
            above = np.logaddexp(np.append(_from_top(whole)[1:], -np.inf)[:, None], inside)
    whole, _, roughness = _integrals(integrand + table.rest[:, 1:-1])
    total = float(np.logaddexp.reduce(whole))
    rest, _ = _scaled(table.rest)
    rough[:, -1] += roughness
    rough[:, -1] += np.abs(rest[:, 1:-1] @ _TO_EDGES - rest[:, [0, -1]]).sum(axis=1)

    # Up the slots: an upper bound on the part of Pr that has slot j's score in each cell.
    most_below, shares = table.rest.max(axis=1), np.empty((k, count))
    for j in reversed(range(k)):
        shares[j] = most_above[j] + mass[:, j] + most_below
        most_below = np.logaddexp.accumulate(mass[:, j] + most_below)
    if most_below[-1] == -np.inf:
        return -math.inf, np.zeros(count), most_below
    # The bound counts every order of the scores that share a cell, so for large k it stays far
    # above Pr, and is then its own yardstick.
    relative = np.exp(shares - max(total, most_below[-1] - 2.5))
    return total, (relative * rough.T).sum(axis=0), shares.max(axis=0)


def _from_top(logs: Floats) -> Floats:
    """The log of each cell's value plus those of all the cells above it."""
    return np.logaddexp.accumulate(logs[::-1])[::-1]
