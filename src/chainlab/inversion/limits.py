"""What inversion accepts. The config schema and the command line import this, so it stays light."""

from typing import Literal, get_args

Solver = Literal["auto", "newton", "scaling", "slides"]
SOLVERS: tuple[Solver, ...] = get_args(Solver)

MAX_NODES = 100_000_000
MAX_EDGES = 1_000_000_000
MAX_ITERATIONS = 10_000_000
MIN_TOL = 1e-13  # sums of doubles are no more accurate than this
MIN_EPSILON = 1e-10
