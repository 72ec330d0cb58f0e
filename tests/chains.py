"""Small chains with known answers, built with dense numpy alone."""

import numpy as np
import pandas as pd


def table(*edges):
    return pd.DataFrame(edges, columns=["source", "target", "weight"][: len(edges[0])])


def edges_of(weights):
    sources, targets = np.nonzero(weights)
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights[sources, targets]})


def stationary(matrix):
    size = len(matrix)
    system = np.vstack([matrix.T - np.eye(size), np.ones(size)])
    return np.linalg.lstsq(system, np.eye(size + 1)[-1])[0]


def matrix_of(fit):
    """The transitions of a fit whose nodes are 0..n-1."""
    matrix = np.zeros((len(fit.scores),) * 2)
    rows = fit.transitions
    matrix[rows["source"], rows["target"]] = rows["probability"]
    return matrix


def planted(seed, size=30, f=lambda s, w: w * s):
    """A strongly connected graph, its steady state, and the scores and matrix behind it."""
    rng = np.random.default_rng(seed)
    linked = (rng.random((size, size)) < 0.2) | np.roll(np.eye(size, dtype=bool), 1, axis=1)
    weights, scores = rng.uniform(0.5, 2, (size, size)), rng.lognormal(0, 0.7, size)
    pulls = f(scores[None, :], weights) * linked
    matrix = pulls / pulls.sum(axis=1, keepdims=True)
    return edges_of(weights * linked), pd.Series(stationary(matrix)), scores, matrix


def grid(rows, columns):
    nodes = np.arange(rows * columns).reshape(rows, columns)
    one = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
    other = np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])
    return pd.DataFrame({"source": np.r_[one, other], "target": np.r_[other, one]})


def received(fit, departures):
    """What each node gets when `departures` follow the fit's transitions."""
    rows = fit.transitions
    flows = rows["probability"] * departures.reindex(rows["source"], fill_value=0).to_numpy()
    return flows.groupby(rows["target"]).sum()


def scaled(scores, visits):
    """One group's scores on the documented scale."""
    weights = visits if visits.min() < visits.mean() / 10 else None
    return scores / np.exp(np.average(np.log(scores), weights=weights))
