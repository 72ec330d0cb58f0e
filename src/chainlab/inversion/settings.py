"""The settings of `invert`, checked once."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainlab.errors import InputError, nearest
from chainlab.inversion import limits

ITERATIONS = {"newton": 2000, "scaling": 200_000, "slides": 200_000}
EPSILON = 0.01


@dataclass(frozen=True)
class Settings:
    method: str
    solver: str
    tol: float
    power: float
    f: Callable[[Any, Any], Any] | None
    prior: float
    epsilon: float | None
    self_loops: bool
    outside: float | None
    max_iterations: int | None

    def __post_init__(self) -> None:
        for name, valid in [("method", limits.METHODS), ("solver", limits.SOLVERS)]:
            if (value := getattr(self, name)) not in valid:
                raise InputError(f'There is no {name} "{value}". {nearest(value, valid)}')
        self._require("tol", f"from {limits.MIN_TOL} to below 1", lambda x: limits.MIN_TOL <= x < 1)
        self._require("power", "above 0", lambda x: 0 < x < math.inf)
        self._require("prior", "0 or more", lambda x: 0 <= x < math.inf)
        if not isinstance(self.self_loops, int | np.bool_):
            raise InputError(f"self_loops must be True or False, not {self.self_loops!r}.")
        if self.epsilon is not None:
            least = limits.MIN_EPSILON
            self._require("epsilon", f"from {least} to below 1", lambda x: least <= x < 1)
        if self.outside is not None:
            self._require("outside", "a share between 0 and 1", lambda x: 0 < x < 1)
        if self.max_iterations is not None:
            most = limits.MAX_ITERATIONS
            self._require("max_iterations", f"from 1 to {most:,}", lambda x: 1 <= x <= most)
        if self.epsilon is not None and self.solver not in ("auto", "slides"):
            raise InputError(f'epsilon belongs to the solver "slides"; "{self.solver}" takes tol.')
        if self.f is not None:
            if not callable(self.f):
                raise InputError("f must be a function f(s, w). For w * s**p, give power=p.")
            if self.power != 1 or self.method != "inversion":
                raise InputError("With f of your own, leave out power and method.")
            if self.solver == "scaling":
                raise InputError('Plain scaling needs f = w * s**p. Leave out solver="scaling".')

    def _require(self, name: str, rule: str, holds: Callable[[Any], bool]) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not holds(value):
            raise InputError(f"{name} must be {rule}, not {value!r}.")

    @property
    def chosen_solver(self) -> str:
        if self.solver != "auto":
            return self.solver
        return "newton" if self.epsilon is None else "slides"

    @property
    def iteration_limit(self) -> int:
        return int(self.max_iterations or ITERATIONS[self.chosen_solver])
