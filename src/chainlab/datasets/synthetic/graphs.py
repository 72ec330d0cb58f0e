"""Synthetic choices on graphs shaped like the four data sets of the inversion slides.

Each node has a planted score, but choices also follow two things that scores cannot express: an
affinity between each source and each of its options, and the order in which options are shown.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from chainlab.data.graph import Graph


@dataclass(frozen=True)
class _Offer:
    """Who is offered what, sorted by source in the order shown, and how many start where.

    Nodes are the `items`, which can be chosen, and then any sources that are not items.
    """

    names: tuple[str, str]
    items: int
    sources: np.ndarray
    targets: np.ndarray
    starts: np.ndarray
    onward: float = 0.0
    known: bool = True


def choices(
    rng: np.random.Generator,
    *,
    style: Literal["wiki", "rest", "entree", "comedy"] = "wiki",
    scale: Annotated[float, Field(ge=0.01, le=100)] = 1.0,
    spread: Annotated[float, Field(ge=0, le=5)] = 0.7,
    affinity: Annotated[float, Field(ge=0, le=5)] = 0.8,
    order_bias: Annotated[float, Field(ge=0, le=5)] = 0.5,
    clicks: Annotated[float, Field(ge=0.001, le=100)] = 1.0,
) -> Graph:
    """Sampled choices, at `scale` times the slides' number of nodes and transitions.

    An option's pull is its planted score, times its affinity, times its place in the list to the
    power `-order_bias`. Scores and affinities are log-normal: `spread` and `affinity` are the
    standard deviations of their logarithms. `clicks` multiplies the number of transitions and
    changes neither the options nor the scores.
    """
    offer = _STYLES[style](rng, scale)
    size = len(offer.starts)
    planted = rng.lognormal(0, spread, offer.items)
    pairs = pd.DataFrame({"source": offer.sources, "target": offer.targets}).drop_duplicates()
    sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    places = np.arange(len(sources)) - np.searchsorted(sources, sources) + 1.0
    pulls = planted[targets] * rng.lognormal(0, affinity, len(sources)) * places**-order_bias
    if clicks != 1:
        total = offer.starts.sum()
        starts = rng.multinomial(max(round(clicks * total), 1), offer.starts / total)
        offer = replace(offer, starts=starts)
    counts = _walk(rng, offer, sources, targets, pulls)

    item, source = offer.names
    labels = pd.Index([f"{item if n < offer.items else source} {n}" for n in range(size)])
    edges = pd.DataFrame({"source": labels[sources], "target": labels[targets], "count": counts})
    nodes = pd.DataFrame(
        {
            "node": labels,
            "visits": np.bincount(targets, counts, size).astype(np.int64),
            "departures": np.bincount(sources, counts, size).astype(np.int64),
            "planted": pd.Series(planted).reindex(range(size)),
        }
    )
    if not offer.known:
        edges = edges[counts > 0].reset_index(drop=True)
        nodes = nodes[nodes["visits"] + nodes["departures"] > 0].reset_index(drop=True)
    return Graph(edges, nodes, offer.known)


def _walk(
    rng: np.random.Generator,
    offer: _Offer,
    sources: np.ndarray,
    targets: np.ndarray,
    pulls: np.ndarray,
) -> np.ndarray:
    """How often each edge is taken, when each chooser goes on with probability `offer.onward`."""
    # Source i's options share the stretch of the line from i to i + 1.
    running = np.cumsum(pulls / np.bincount(sources, pulls)[sources])
    ends = running - np.searchsorted(np.unique(sources), sources) + sources
    counts = np.zeros(len(sources), np.int64)
    here = np.repeat(np.arange(len(offer.starts)), offer.starts)
    while len(here):
        taken = np.searchsorted(ends, here + rng.uniform(1e-7, 1 - 1e-7, len(here)))
        counts += np.bincount(taken, minlength=len(counts))
        here = targets[taken[rng.random(len(taken)) < offer.onward]]
    return counts


def _skewed(rng: np.random.Generator, size: int, power: float) -> np.ndarray:
    """Zipf's shares, in random order."""
    weights = rng.permutation(np.arange(1.0, size + 1)) ** -power
    return weights / weights.sum()


def _starts(
    rng: np.random.Generator, items: int, lists: int, total: float, power: float
) -> np.ndarray:
    """No one starts at an item, and at least one at each list."""
    more = rng.multinomial(round(total) - lists, _skewed(rng, lists, power))
    return np.concatenate([np.zeros(items, np.int64), 1 + more])


def _wiki(rng: np.random.Generator, scale: float) -> _Offer:
    """Trails of four clicks on average, over pages of which a few have most of the in-links."""
    pages = round(4600 * scale)
    sources = np.repeat(np.arange(pages), 2 + rng.lognormal(3, 0.7, pages).astype(int))
    targets = rng.choice(pages, len(sources), p=_skewed(rng, pages, 0.8))
    targets = np.where(targets == sources, (targets + 1) % pages, targets)
    starts = rng.multinomial(round(51_000 * scale), np.full(pages, 1 / pages))
    return _Offer(("page", ""), pages, sources, targets, starts, onward=0.745)


def _rest(rng: np.random.Generator, scale: float) -> _Offer:
    """Result lists of eight restaurants from one district of a hundred."""
    places, lists = round(500 * scale) * 100, round(15_000 * scale)
    districts = rng.choice(places // 100, lists, p=_skewed(rng, places // 100, 0.7))
    targets = 100 * districts[:, None] + rng.choice(100, (lists, 8), p=_skewed(rng, 100, 0.7))
    sources = np.repeat(places + np.arange(lists), 8)
    starts = _starts(rng, places, lists, 100_000 * scale, 0.7)
    return _Offer(("restaurant", "list"), places, sources, targets.ravel(), starts)


def _entree(rng: np.random.Generator, scale: float) -> _Offer:
    """Sessions, most of them seen once, that end at one of six restaurants. Only the ends that
    were reached are known."""
    places, lists = max(round(680 * scale), 20), round(26_500 * scale)
    sources = np.repeat(places + np.arange(lists), 6)
    targets = rng.choice(places, len(sources), p=_skewed(rng, places, 0.8))
    starts = _starts(rng, places, lists, 50_000 * scale, 1.1)
    return _Offer(("restaurant", "session"), places, sources, targets, starts, known=False)


def _comedy(rng: np.random.Generator, scale: float) -> _Offer:
    """Votes on pairs of videos."""
    videos, pairs = round(18_000 * scale), round(57_000 * scale)
    left, right = rng.choice(videos, (2, pairs), p=_skewed(rng, videos, 0.5))
    targets = np.column_stack([left, np.where(left == right, (right + 1) % videos, right)])
    sources = np.repeat(videos + np.arange(pairs), 2)
    starts = _starts(rng, videos, pairs, 225_000 * scale, 0.5)
    return _Offer(("video", "pair"), videos, sources, targets.ravel(), starts)


_STYLES: dict[str, Callable[[np.random.Generator, float], _Offer]] = {
    "wiki": _wiki,
    "rest": _rest,
    "entree": _entree,
    "comedy": _comedy,
}
