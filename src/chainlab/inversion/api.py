"""`invert`: labelled tables in, a labelled chain out."""

import pandas as pd

from chainlab.data.graph import Graph
from chainlab.inversion import estimation, inputs, inverse
from chainlab.inversion.assumptions import assumptions
from chainlab.inversion.fit import Fit, diagnose
from chainlab.inversion.graph.formats import ArrowFrame, Counts, NetworkxGraph, SparseMatrix
from chainlab.inversion.settings import OwnF, OwnMethod, Settings


def invert(
    edges: pd.DataFrame | ArrowFrame | Graph | NetworkxGraph | SparseMatrix,
    visits: Counts | ArrowFrame | None = None,
    departures: Counts | None = None,
    tol: float = Settings.tol,
    *,
    method: str | OwnMethod = Settings.method,
    solver: str = Settings.solver,
    power: float = Settings.power,
    f: OwnF | None = None,
    prior: float = Settings.prior,
    epsilon: float | None = None,
    self_loops: bool = Settings.self_loops,
    outside: float | None = None,
    entrances: Counts | None = None,
    exits: Counts | None = None,
    max_iterations: int | None = None,
) -> Fit:
    """Find node scores s such that following edge i -> j in proportion to f(s_j, w_ij) gives the
    visits (the slides' pi).

    Args:
        edges: A pandas, polars or Arrow table of `source`, `target` and optionally `weight` (w,
            default 1); a networkx graph; a sparse matrix; or what `read_graph` returns. Repeated
            edges' weights add up.
        visits: Arrivals by node, as counts or shares. A node that is not listed has none. Or a
            table of `node`, `visits` and any of `departures`, `entrances`, `exits`, `label`. It may
            be left out if the graph carries them.
        departures: Steps that leave each node. The default, `visits`, is a steady state.
        tol: The largest relative error allowed in any node's visits.
        method: "inversion", the name of a baseline such as "pagerank", or your own function
            `scores(edges, visits)`, which returns a Series by node.
        solver: "newton", "scaling" or "slides". "auto" is Newton, unless `epsilon` is given.
        power: p in the built-in f = w * s**p.
        f: Your own f(s, w): positive, continuous, increasing and unbounded in s.
        prior: The strength of a Gamma prior on scores, in visits a node. It needs counts.
        epsilon: The slides' algorithm stops when no node lacks this share of its visits (0.01).
        self_loops: Let visitors stay where they are.
        outside: The share of visits that do not come over a link, and that go no further.
        entrances: Visits that did not come over a link. `visits` then includes them.
        exits: Visits that went no further. `departures` then defaults to `visits - exits`.
        max_iterations: When to give up; the default depends on the solver.

    Returns:
        The scores, the transitions, the ranking, and what was assumed.

    Raises:
        InfeasibleError: No chain on the graph gives the visits.
        ConvergenceError: The solver gave up. Like the former, it is an `InputError`.

    >>> edges = pd.DataFrame({"source": ["a", "a", "b", "c"], "target": ["b", "c", "a", "a"]})
    >>> invert(edges, {"a": 100, "b": 75, "c": 25}).transitions.round(6)
      source target  probability  flow
    0      a      b         0.75  75.0
    1      a      c         0.25  25.0
    2      b      a         1.00  75.0
    3      c      a         1.00  25.0
    """
    settings = Settings(
        method, solver, tol, power, f, prior, epsilon, self_loops, outside, max_iterations
    )
    given = {"visits": visits, "departures": departures, "entrances": entrances, "exits": exits}
    network, traffic, captions = inputs.read(edges, given, settings)
    inverted = method == "inversion"
    # Naming `inverse` here makes the solvers part of the code of every job that calls `invert`.
    estimate = (inverse.fit if inverted else estimation.estimate)(network, traffic, settings)
    return Fit(
        assumptions=list(assumptions(estimate)),
        scores=pd.Series(estimate.scores, network.labels, name="score"),
        transitions=estimate.transitions(),
        clicks=pd.Series(estimate.clicks, network.labels, name="clicks"),
        residual=estimate.trace[-1].residual,
        iterations=len(estimate.trace) - 1,
        solver=settings.chosen_solver if inverted else "own" if callable(method) else method,
        trace=estimate.trace,
        diagnosis=diagnose(estimate),
        _estimate=estimate,
        _captions=captions,
    )
