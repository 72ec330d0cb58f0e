"""Newton's method for f = w * s.

In x = log s the scores minimise the convex function
`sum_i departures_i log(sum_j w_ij exp(x_j)) - sum_j arrivals_j x_j`, whose gradient is what the
nodes receive less their arrivals. Each step is found by conjugate gradients, with a cheap
preconditioner while that is enough and an approximate Cholesky factor once it is not.
"""

import dataclasses
from collections.abc import Callable

import numpy as np

from chainlab.inversion.arrays import Floats
from chainlab.inversion.graph.problem import Problem, Solution, State, advance, start
from chainlab.inversion.solvers import cholesky, conjugate_gradients, diagonal
from chainlab.inversion.solvers.conjugate_gradients import (
    CHEAP_PASSES,
    FACTORED_PASSES,
    Preconditioner,
    dot,
)
from chainlab.inversion.solvers.scaling import sweep

SWEEPS = 2
CACHED_NODES = 250_000
SLOW_STEPS = 4
SHORT_STEP = 0.5  # in log score; the Hessian hardly changes over such a step
LONGEST_REACH = 1e6
OVERSHOOT = 100.0


def solve_newton(
    problem: Problem, tol: float, max_iterations: int, check: Callable[[], bool] = lambda: True
) -> Solution:
    """`check` is called once, if progress suggests that no finite scores fit; False gives up."""
    state = start(problem)
    trace = [problem.progress(1, state.received)]
    stepper, slow_steps = _Stepper(problem, tol), 0
    while trace[-1].residual > tol and len(trace) <= max_iterations:
        passes, residual = trace[-1].passes, trace[-1].residual
        sweeping = len(trace) <= SWEEPS
        if sweeping:
            state, used = sweep(problem, state), 1
        else:
            state, used = stepper.step(state, residual, lenient=slow_steps > SLOW_STEPS)
        trace.append(problem.progress(passes + used, state.received))
        if not sweeping and trace[-1].residual > max(0.3 * residual, tol):
            slow_steps += 1
            if slow_steps == SLOW_STEPS and not check():
                break
    return Solution(state, trace[-1].residual <= tol, trace)


class _Stepper:
    """Damped Newton steps, and what one step leaves for the next."""

    def __init__(self, problem: Problem, tol: float) -> None:
        self.problem = dataclasses.replace(problem, arrivals=problem.attainable)
        self.tol = tol
        self.reach = 30.0
        self.hard = False
        self.factor: Preconditioner | None = None

    def step(self, state: State, residual: float, lenient: bool) -> tuple[State, int]:
        """The next state, which takes over this one's memory, and the passes it cost."""
        problem, arrivals = self.problem, self.problem.arrivals
        if lenient:
            # Chasing the rounding errors of large nodes would keep upsetting the smallest.
            near = state.received.clip(arrivals * (1 - self.tol / 3), arrivals * (1 + self.tol / 3))
            problem = dataclasses.replace(problem, arrivals=near)
        goal = max(min(0.2, residual**0.5) * min(residual, 1), self.tol / 2)
        # By the maximum principle, this ridge lets no log score move further than `reach`.
        ridge = (np.abs(arrivals - state.received) + goal * arrivals) / self.reach
        if self.factor is None:
            factorise = cholesky.factorise if self.hard else diagonal.factorise
            self.factor = factorise(problem, state, ridge)
        # On a large graph a pass waits on the cache, and an easy solve needs only a few digits.
        single = not self.hard and len(arrivals) > CACHED_NODES and 1e-6 < arrivals.sum() < 1e20
        step, passes, solved = conjugate_gradients.solve(
            problem,
            state,
            ridge,
            gap=problem.arrivals - state.received,
            allowed=goal * problem.arrivals,
            precondition=self.factor,
            limit=FACTORED_PASSES if self.hard else CHEAP_PASSES,
            precision=np.float32 if single else np.float64,
        )
        if self.hard and not (solved and np.abs(step).max() <= 3 * self.reach):
            step, more, solved = _relative_direction(problem, state, ridge, goal, self.factor)
            passes += more
        if not np.isfinite(step).all():
            step, solved = np.zeros_like(step), False
        moved, tries, share = _line_search(problem, state, step)
        self.reach = (
            min(10 * self.reach, LONGEST_REACH) if share == 1 else max(share * self.reach, 1)
        )
        self.hard |= not solved
        length = share * np.abs(step).max()
        if length > SHORT_STEP or not solved:
            self.factor = None
        if length > 2 * SHORT_STEP or share == 0:
            # Small nodes hardly count in the objective, so a long step can leave them far off.
            return sweep(problem, moved), passes + tries + 1
        return moved, passes + tries


def _relative_direction(
    problem: Problem, state: State, ridge: Floats, goal: float, factor: Preconditioner
) -> tuple[Floats, int, bool]:
    """Newton's step, by GMRES on relative errors.

    Conjugate gradients weigh nodes by their size, and lose sight of any below 1e-16 of the rest.
    """
    from scipy.sparse import linalg

    chain, sizes = problem.links.matrix(state.probabilities), problem.arrivals + 1e-300
    passes = 0

    def product(errors: Floats) -> Floats:
        nonlocal passes
        step, passes = factor(errors * sizes), passes + 1
        means = problem.departures * (chain @ step)
        return ((state.received + ridge) * step - means @ chain) / sizes

    operator = linalg.LinearOperator(chain.shape, product, dtype=float)
    gaps = (problem.arrivals - state.received) / sizes
    errors, failed = linalg.gmres(operator, gaps, rtol=0, atol=goal, restart=40, maxiter=1)
    return factor(errors * sizes), passes, not failed


def _line_search(problem: Problem, state: State, step: Floats) -> tuple[State, int, float]:
    """The state after as much of `step` as is safe, the passes made, and the share taken.

    The test is on the objective's slope, which unlike its value is not lost in rounding.
    """
    arrivals = problem.arrivals
    steepest = 0.5 * abs(dot(state.received - arrivals, step)) + 1e-15 * dot(arrivals, np.abs(step))
    lowest = np.minimum(state.received, arrivals) / OVERSHOOT
    highest = np.maximum(state.received, arrivals) * OVERSHOOT
    taken = 0.0
    for tries, share in enumerate([*(3.0 ** -np.arange(20)), 0.0], 1):
        state, taken = advance(problem, state, (share - taken) * step), share
        received = state.received
        if dot(received - arrivals, step) <= steepest and np.all(
            (lowest <= received) & (received <= highest)
        ):
            return state, tries, share
    return state, tries, 0.0
