"""The compiled Pr that samplers and enumerations call for each new sequence."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.arrays import Ints
from chainlab.topk.integration import mesh
from chainlab.topk.integration.grid import Grid, build_grid, build_mesh, grid_log_pr
from chainlab.topk.integration.polynomial import Pieces, build_pieces, no_pieces, pieces_log_pr
from chainlab.topk.integration.score_range import likely_band
from chainlab.topk.scores.objects import Scores

LOG_NEGLIGIBLE = math.log(1e-16)


class Evaluator(NamedTuple):
    """Tables for one data set and one k. Either `pieces` or `grid` is empty."""

    pieces: Pieces
    grid: Grid
    rows: Ints  # each object's row of the grid; -1 if it has no chance


def build_evaluator(scores: Scores, k: int) -> Evaluator:
    """Prepare `log_pr` for sequences of k objects.

    With uniform scores (and k <= 30) every Pr above 1e-150 has a relative error under 1e-6. With
    others, outcomes that together have a chance of about 1e-16 are left out, so only a sequence
    that depends on those comes out too low.
    """
    k = scores.check_k(k)
    none = np.empty(0, dtype=np.int64)
    if pieces := build_pieces(scores, k):
        table, row = np.empty((0, 0, mesh.ORDER)), np.empty((0, mesh.ORDER))
        return Evaluator(pieces, Grid(none, table, table, row, row), none)
    band = likely_band(scores, k, LOG_NEGLIGIBLE)
    members = band.objects
    grid = build_grid(scores, band, build_mesh(scores, band, members), members)
    rows = np.full(len(scores), -1)
    rows[members] = np.arange(len(members))
    return Evaluator(no_pieces(), grid, rows)


@kernel
def log_pr(evaluator: Evaluator, sequence: Ints) -> float:
    """log Pr of k distinct positions (not checked); -inf if the sequence is impossible."""
    if len(evaluator.rows) == 0:
        return pieces_log_pr(evaluator.pieces, sequence)
    rows = np.empty(len(sequence), dtype=np.int64)
    for j, o in enumerate(sequence):
        rows[j] = evaluator.rows[o]
        if rows[j] < 0:
            return -math.inf
    return grid_log_pr(evaluator.grid, rows)
