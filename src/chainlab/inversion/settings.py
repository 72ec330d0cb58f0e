"""The settings of `invert`, checked once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chainlab import checks
from chainlab.errors import InputError
from chainlab.inversion import baselines, limits

OwnF = Callable[..., ArrayLike]
"""f(score, weight), written for arrays or for single numbers."""
OwnMethod = Callable[[pd.DataFrame, pd.Series], pd.Series]
"""scores(edges, visits)."""

ITERATIONS = {"newton": 2000, "scaling": 200_000, "slides": 200_000}
EPSILON = 0.01


@dataclass(frozen=True)
class Settings:
    method: str | OwnMethod = "inversion"
    solver: str = "auto"
    tol: float = 1e-8
    power: float = 1.0
    f: OwnF | None = None
    prior: float = 0.0
    epsilon: float | None = None
    self_loops: bool = False
    outside: float | None = None
    max_iterations: int | None = None

    def __post_init__(self) -> None:
        if not callable(self.method):
            checks.choice("method", self.method, ["inversion", *baselines.names()])
        checks.choice("solver", self.solver, limits.SOLVERS)
        checks.number("tol", self.tol, least=limits.MIN_TOL, below=1)
        checks.number("power", self.power, above=0)
        checks.number("prior", self.prior, least=0)
        if not isinstance(self.self_loops, int | np.bool_):
            raise InputError(f"self_loops must be True or False, not {self.self_loops!r}.")
        if self.epsilon is not None:
            checks.number("epsilon", self.epsilon, least=limits.MIN_EPSILON, below=1)
        if self.outside is not None:
            checks.number("outside", self.outside, above=0, below=1)
        if self.max_iterations is not None:
            checks.number(
                "max_iterations", self.max_iterations, least=1, most=limits.MAX_ITERATIONS
            )
        if self.epsilon is not None and self.solver not in ("auto", "slides"):
            raise InputError(f'epsilon belongs to the solver "slides"; "{self.solver}" takes tol.')
        if self.f is not None:
            if not callable(self.f):
                raise InputError("f must be a function f(s, w). For w * s**p, give power=p.")
            if self.power != 1 or self.method != "inversion":
                raise InputError("With f of your own, leave out power and method.")
            if self.solver == "scaling":
                raise InputError('Plain scaling needs f = w * s**p. Leave out solver="scaling".')

    @property
    def chosen_solver(self) -> str:
        if self.solver != "auto":
            return self.solver
        return "newton" if self.epsilon is None else "slides"

    @property
    def iteration_limit(self) -> int:
        return int(self.max_iterations or ITERATIONS[self.chosen_solver])
