"""Run the chosen solver, and turn to the maximum flow only when there is cause."""

import functools
from collections.abc import Callable

import numpy as np

from chainlab.inversion.arrays import Mask
from chainlab.inversion.errors import ConvergenceError
from chainlab.inversion.feasibility.cuts import clearly_usable, usable_edges
from chainlab.inversion.graph.problem import Problem, Solution
from chainlab.inversion.settings import EPSILON, Settings
from chainlab.inversion.solvers.newton import solve_newton
from chainlab.inversion.solvers.newton_any_f import solve_any_f
from chainlab.inversion.solvers.own_f import Response
from chainlab.inversion.solvers.scaling import solve_scaling
from chainlab.inversion.solvers.slides import solve_slides


def solve(
    problem: Problem, settings: Settings, f: Response | None
) -> tuple[Solution, Problem, Mask]:
    """The solution, the problem without its forced zeros, and a mask of the edges that stay."""
    usable = functools.cache(lambda: usable_edges(problem, settings.tol))
    balanced = problem.progress(0, problem.attainable).residual <= settings.tol / 2
    solution = None
    if balanced and f is None and settings.chosen_solver != "slides":
        solution = _run(problem, settings, f, check=lambda: bool(usable().all()))
        if solution.converged and clearly_usable(problem, solution.state):
            return solution, problem, np.ones(len(problem.links.targets), bool)
    pruned = problem.only(usable())
    if solution is None or pruned is not problem:
        solution = _run(pruned, settings, f)
    if not solution.converged:
        raise ConvergenceError(
            f'The solver "{settings.chosen_solver}" stopped after {len(solution.trace) - 1:,} '
            f"iterations with a relative error of {solution.trace[-1].residual:.3g} in one node, "
            f"though the input is feasible. {_advice(settings)}",
            solution.trace,
        )
    return solution, pruned, usable()


def _run(
    problem: Problem,
    settings: Settings,
    f: Response | None,
    check: Callable[[], bool] = lambda: True,
) -> Solution:
    solver, limit = settings.chosen_solver, settings.iteration_limit
    if solver == "slides":
        return solve_slides(problem, f or np.multiply, settings.epsilon or EPSILON, limit)
    if f is not None:
        return solve_any_f(problem, f, settings.tol, limit)
    run = solve_newton if solver == "newton" else solve_scaling
    return run(problem, settings.tol, limit, check)


def _advice(settings: Settings) -> str:
    if settings.chosen_solver == "slides":
        return "Raise epsilon or max_iterations."
    if settings.f is not None:
        return 'Use solver="slides", which converges for every valid f, or raise max_iterations.'
    if settings.chosen_solver == "scaling":
        return 'Use solver="newton", or raise tol or max_iterations.'
    return "Raise tol or max_iterations."
