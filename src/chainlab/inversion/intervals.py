"""95% intervals for the scores.

The covariance of the log scores is the inverse of the Hessian, and a score is stated relative to
its group's mean, which is noisy too. Each variance has two parts. The *own* part is what would be
left if all other scores were known; it is exact, and has the skew of a small count. The *shared*
part comes from the other scores. It is exact on a small graph, and is simulated on a large one.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chainlab.inversion.arrays import Floats, Integers
from chainlab.inversion.estimation import Estimate, scale_weights
from chainlab.inversion.graph.prefetch import prefetch
from chainlab.inversion.graph.problem import Problem, State
from chainlab.inversion.graph.traffic import Traffic
from chainlab.inversion.solvers import cholesky, conjugate_gradients, diagonal
from chainlab.inversion.solvers.conjugate_gradients import CHEAP_PASSES, FACTORED_PASSES
from chainlab.jit import kernel

TAIL = 0.025
MOST_EXACT = 200  # nodes with rivals; a dense inverse of more would cost more than ten fits
BASIS = 8  # solves that find the directions in which the scores are least certain
DRAWS = 12  # simulated errors, for the variance in all other directions
RIDGE = 1e-12  # as a share of each node's arrivals; it makes the Hessian invertible
ROUGH = 0.01  # the error left in a simulated count, in standard deviations
SOLVED = 1e-5  # the residual above which the solver's own error can rival the noise


@dataclass(frozen=True)
class Margins:
    """How far below and above each node's log score the interval reaches."""

    below: Floats
    above: Floats


def why_none(estimate: Estimate) -> str:
    """Why these scores can have no interval, or "" if they can."""
    settings, traffic = estimate.settings, estimate.traffic
    if estimate.solved is None:
        return "a baseline is no statistical estimate"
    if settings.f is not None:
        return "f is your own"
    if not traffic.are_counts:
        return "shares do not say how many visits there were"
    if traffic.rests_on_outside:
        return "they depend on where visitors enter and leave, which is a guess"
    if estimate.trace[-1].residual > SOLVED:
        return "the solver stopped short of the exact fit"
    return ""


def own_margins(problem: Problem, state: State) -> Margins:
    """The margins if all other scores were known: about the mid-p interval of a Poisson count.

    A node that is one choice among many has about its visits as that count. For one that takes
    nearly all that it is offered the count is what its rivals took, and the skew is reversed.
    """
    from scipy.special import gammaincinv

    information, third = _cumulants(problem, state)
    counts = information.clip(min=1e-12)
    shift = counts / (2 * counts + 2)
    down = -np.log(np.maximum(gammaincinv(counts + shift, TAIL) / counts, 1e-300))
    up = np.log(gammaincinv(counts + 1 - shift, 1 - TAIL) / counts)
    rare = (1 + third / counts).clip(0, 2) / 2
    return Margins(rare * down + (1 - rare) * up, rare * up + (1 - rare) * down)


def margins(estimate: Estimate) -> Margins:
    """The margins of each log score, relative to its group's mean."""
    from scipy import sparse
    from scipy.special import stdtrit

    assert estimate.solved is not None
    problem, state = estimate.solved
    size, added = len(estimate.groups), problem.links.size - len(estimate.groups)
    groups = np.pad(estimate.groups, (0, added)) * (problem.arrivals > 0)
    weights = scale_weights(groups, np.pad(estimate.traffic.visits, (0, added)))
    means = sparse.csr_array((weights, (groups, np.arange(len(groups)))))
    information = _cumulants(problem, state)[0]
    rivalled = np.flatnonzero(np.bincount(problem.groups)[problem.groups] > 1)
    own_effect = (1 - weights) / information.clip(min=1e-12)

    def shared(errors: Floats, noises: Floats) -> Floats:
        """From errors of the log scores and the noises in the arrivals that cause them, the part
        of each centred error that the other nodes' errors determine. Rows are the `rivalled`
        nodes, and columns are draws."""
        noises *= own_effect[rivalled, None]
        errors -= noises
        errors -= (means[:, rivalled] @ (errors + noises))[groups[rivalled]]
        return errors

    variance, simulated = np.zeros((2, len(groups)))
    if len(rivalled) <= MOST_EXACT:
        variance[rivalled] = (shared(*_whole_basis(problem, state, rivalled)) ** 2).sum(axis=1)
    else:
        # Seeded by the counts, so that the simulation's error averages out as the counts' does.
        rng = np.random.default_rng(zlib.crc32(estimate.traffic.visits.tobytes()))
        errors, noises = _simulate(problem, state, information, rivalled, rng)
        overlaps = errors[:, :BASIS].T @ noises
        variance[rivalled], simulated[rivalled] = _deflated(shared(errors, noises), overlaps)
    # Student's quantile, at Satterthwaite's degrees of freedom, allows for the simulation's noise.
    total = variance + (1 - weights) * own_effect
    doubt = (simulated / total.clip(min=1e-300)) ** 2 / DRAWS
    steps = np.linspace(1e-9, 1 / DRAWS, 8)
    quantiles = stdtrit(1 / steps, 1 - TAIL)
    widening, reach = (
        np.interp(doubt, steps, quantiles / quantiles[0]),
        quantiles[0] * variance**0.5,
    )
    own = own_margins(problem, state)
    below, above = (
        widening * np.hypot((1 - weights) * end, reach) for end in (own.below, own.above)
    )
    excess = _excess(estimate.traffic)
    excess -= (means @ np.pad(excess, (0, added)))[groups[:size]]
    return Margins(below[:size] + excess.clip(min=0), above[:size] - excess.clip(max=0))


def _excess(traffic: Traffic) -> Floats:
    """How much too high each log score is if the graph lacks links that nobody followed.

    Following Good and Turing, such links would have brought about as many visits as there are
    links that were followed once. The interval covers the score with them and without.
    """
    if traffic.followed_once is None:
        return np.zeros(len(traffic.visits))
    return -np.log1p(-np.minimum(traffic.followed_once, traffic.visits) / (traffic.visits + 0.5))


def _whole_basis(problem: Problem, state: State, nodes: Integers) -> tuple[Floats, Floats]:
    """Errors whose outer products add up to the inverse Hessian exactly, and their noises."""
    from scipy import linalg

    chain = problem.links.matrix(state.probabilities)[:, nodes]
    ties = (chain.T @ (chain * problem.departures[:, None])).toarray()
    np.fill_diagonal(ties, 0)
    hessian = np.diag(ties.sum(axis=1) * (1 + RIDGE) + 1e-300) - ties
    factor = linalg.cholesky(hessian, lower=True)
    return linalg.solve_triangular(factor, np.eye(len(nodes)), lower=True).T, factor


def _simulate(
    problem: Problem, state: State, information: Floats, nodes: Integers, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Errors of the log scores, and the noises in the arrivals that cause them, as columns.

    The first `BASIS` noises are independent from node to node, which stirs the loosely tied parts
    of the graph far more than real noise does. The other `DRAWS` are like real noise.
    """
    links = problem.links
    spreads = np.sqrt(12 * problem.flows(state))  # a uniform draw has variance 1 / 12

    def draw() -> Floats:
        noise, uniforms = np.zeros((links.size, 1)), rng.random(len(spreads))
        _add_noise(links.starts, links.targets, state.probabilities, spreads, uniforms, noise)
        return noise[:, 0]

    def stir() -> Floats:
        moves = rng.standard_normal(links.size) / np.sqrt(information.clip(min=1e-300))
        return information * _centred(moves, information, problem.groups)

    solve = _solver(problem, state, information, probe=stir())
    errors, noises = np.empty((2, BASIS + DRAWS, len(nodes)))
    for row in range(BASIS + DRAWS):
        noise = stir() if row < BASIS else draw()
        noises[row] = noise[nodes]
        errors[row] = solve(noise)[nodes]
        noises[row] -= noise[nodes]
    return errors.T, noises.T


def _solver(
    problem: Problem, state: State, information: Floats, probe: Floats
) -> Callable[[Floats], Floats]:
    """The cheapest way to the errors that a noise causes. It leaves what it misses in the noise.

    A rough solve with the cheap preconditioner cannot see a cluster that few clicks tie to the
    rest. So it is used only if, on the `probe`, it agrees with a solve to within one click.
    """
    ridge, rounding = RIDGE * state.received, 1e-9 * np.sqrt(state.received)
    rough = ROUGH * np.sqrt(information) + rounding
    fine = np.minimum(rough, information / information.sum() + rounding)
    system, cheap = (problem, state, ridge), diagonal.factorise(problem, state, ridge)
    exact, _, solved = conjugate_gradients.solve(*system, probe.copy(), fine, cheap, CHEAP_PASSES)
    near, _, _ = conjugate_gradients.solve(*system, probe, rough, cheap, CHEAP_PASSES)
    missed = _centred(exact - near, information, problem.groups) * np.sqrt(information)
    agree = solved and np.abs(missed).max() < 5 * ROUGH
    factor = cheap if agree else cholesky.factorise(*system)
    return lambda noise: conjugate_gradients.solve(*system, noise, rough, factor, FACTORED_PASSES)[
        0
    ]


def _centred(values: Floats, weights: Floats, groups: Integers) -> Floats:
    means = np.bincount(groups, weights * values) / np.bincount(groups, weights).clip(min=1e-300)
    return values - means[groups]


def _deflated(errors: Floats, overlaps: Floats) -> tuple[Floats, Floats]:
    """The variance of each row of `errors`, and the part of it that rests on chance.

    `overlaps` are the products, under the Hessian, of the first `BASIS` columns with all. They give
    the variance within the span of those exactly, so the draws need only estimate the rest.
    """
    basis, draws = errors[:, :BASIS], errors[:, BASIS:]
    duals = basis @ np.linalg.pinv(overlaps[:, :BASIS], hermitian=True)
    draws -= duals @ overlaps[:, BASIS:]
    simulated = np.einsum("ij,ij->i", draws, draws) / DRAWS
    return np.einsum("ij,ij->i", duals, basis).clip(min=0) + simulated, simulated


def _cumulants(problem: Problem, state: State) -> tuple[Floats, Floats]:
    """The variance of each node's arrivals, which is the Hessian's diagonal, and their third
    central moment."""
    variances = problem.flows(state) * (1 - state.probabilities).clip(min=0)
    links = problem.links
    return links.sum_in(variances), links.sum_in(variances * (1 - 2 * state.probabilities))


@kernel
def _add_noise(
    starts: Integers,
    targets: Integers,
    probabilities: Floats,
    spreads: Floats,
    uniforms: Floats,
    noise: Floats,
) -> None:
    """Noise with the covariance of each source's multinomial choices, added up by target."""
    for source in range(len(starts) - 1):
        begin, end = np.uint64(starts[source]), np.uint64(starts[source + 1])
        if end - begin < 2:
            continue
        total = 0.0
        for edge in range(begin, end):
            prefetch(noise, targets, edge)
            total += spreads[edge] * (uniforms[edge] - 0.5)
        for edge in range(begin, end):
            own = spreads[edge] * (uniforms[edge] - 0.5)
            noise[targets[edge], 0] += own - probabilities[edge] * total
