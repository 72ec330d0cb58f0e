"""Wikispeedia's finished paths and links (West and Leskovec, WWW 2012)."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import numpy as np

from chainlab.data.graph import Graph
from chainlab.data.trails import Trails
from chainlab.datasets.clicks import count_clicks
from chainlab.datasets.events import Events, Folds, MinCount, Seed, Share
from chainlab.datasets.upstream.files import locate, records
from chainlab.errors import InputError

_BACK = "<"
_START, _CLICK, _RETURN = range(3)


def read_trails(
    path: Path,
    *,
    min_count: MinCount = 10,
    drop_repeats: bool = False,
    folds: Folds = 10,
    test_share: Share = 0.1,
    seed: Seed = 0,
) -> Trails:
    """The pages each player saw. A back click shows the page that it returns to."""
    events, _ = _pages(path)
    if drop_repeats:
        events = events.without_repeats()
    return events.hold_out_trails(folds, test_share, seed, min_count)


def read_graph(
    path: Path,
    *,
    edges: Literal["clicks", "links"] = "clicks",
    visits: Literal["clicks", "views", "views_and_ends"] = "clicks",
) -> Graph:
    """The pages, joined by the forward clicks made or by all the links of `links.tsv`.

    Visits are the arrivals by a click along an edge (`clicks`, with departures), or the titles
    in the paths (`views`). `views_and_ends` adds entrances and exits; there a player who goes
    back and clicks on has left one page and entered another. Edges always keep their counts.
    """
    events, moves = _pages(path)
    titles, pages = events.labels, events.codes
    links = None
    if edges == "links":
        folder = Path(path) if Path(path).is_dir() else Path(path).parent
        listed = Events.from_sequences(_links(locate(folder, "links.tsv")))
        both = events.followed_by(listed)
        titles, ends = both.labels, both.codes[len(pages) :]
        links = ends[::2], ends[1::2]
    clicks = np.flatnonzero(moves == _CLICK)
    graph = count_clicks(pages[clicks - 1], pages[clicks], titles, links)
    nodes = graph.nodes
    if visits != "clicks":
        viewed = moves != _RETURN
        if visits == "views_and_ends":
            viewed[clicks - 1] = True
        views = np.bincount(pages[viewed], minlength=len(titles))
        nodes = nodes[["node"]].assign(visits=views)
        if visits == "views_and_ends":
            nodes["entrances"] = views - graph.nodes["visits"]
            nodes["exits"] = views - graph.nodes["departures"]
    return dataclasses.replace(graph, nodes=nodes.assign(label=nodes["node"].str.replace("_", " ")))


def _pages(path: Path) -> tuple[Events, np.ndarray]:
    """The page in view after each step, and the move that led to it."""
    file = locate(path, "paths_finished.tsv")
    title = functools.cache(unquote)
    trails, moves = [], []
    for row, fields in records(file, "\t"):
        if len(fields) < 4 or not fields[3]:
            raise InputError(f"{file}, row {row}: there is no path in the fourth column.")
        stack: list[str] = []
        trail = []
        for step in fields[3].split(";"):
            if step != _BACK:
                moves.append(_CLICK if stack else _START)
                stack.append(title(step))
            elif len(stack) > 1:
                moves.append(_RETURN)
                stack.pop()
            else:
                continue  # There is no page before the first to go back to.
            trail.append(stack[-1])
        trails.append(trail)
    return Events.from_sequences(trails), np.array(moves)


def _links(file: Path) -> Iterator[list[str]]:
    title = functools.cache(unquote)
    for row, fields in records(file, "\t"):
        if len(fields) != 2:
            raise InputError(f"{file}, row {row}: a link is two titles with a tab between them.")
        yield [title(field) for field in fields]
