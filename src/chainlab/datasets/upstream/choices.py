"""Logs of choices, as graphs from each situation to what was chosen in it."""

import dataclasses
from pathlib import Path

from chainlab.data.graph import Graph
from chainlab.data.trails import Trails
from chainlab.datasets.clicks import count_clicks
from chainlab.datasets.upstream.files import locate, locate_all, records
from chainlab.errors import InputError

_UNKNOWN_END = "-1"


def read_entree(path: Path, *, unknown_end: bool = True) -> Graph:
    """Entree's sessions: each distinct list of steps points to the end points it led to.

    `unknown_end` keeps the sessions whose end point was not recorded, as choices of one node.
    """
    choices = []
    for file in locate_all(path, "session.*"):
        for row, fields in records(file, "\t", "latin-1"):
            if len(fields) < 4 or not fields[-1].removeprefix("-").isdecimal():
                raise InputError(
                    f"{file}, row {row}: a session is a date, a client, an entry point, any "
                    "steps and the number of its end point, with tabs between them."
                )
            if unknown_end or fields[-1] != _UNKNOWN_END:
                choices.append((" ".join(filter(None, fields[3:-1])) or "no steps", fields[-1]))
    coded = Trails.from_sequences(choices)
    graph = count_clicks(coded.codes[::2], coded.codes[1::2], coded.labels)
    names = {_UNKNOWN_END: "unknown end point"}
    for file in Path(path).rglob("chicago.txt"):
        listed = (fields for _, fields in records(file, "\t", "latin-1") if len(fields) > 1)
        names |= {number.lstrip("0") or "0": name for number, name, *_ in listed}
    labels = [names.get(str(node), node) for node in coded.labels]
    return dataclasses.replace(graph, nodes=graph.nodes.assign(label=labels))


def read_comedy(path: Path) -> Graph:
    """YouTube Comedy Slam: each pair points to its two videos, and a vote goes to the winner."""
    file = locate(path, "comedy_comparisons.test")
    votes = []
    for row, fields in records(file, ","):
        if len(fields) != 3 or fields[2] not in ("left", "right") or "" in fields:
            raise InputError(f'{file}, row {row}: a vote is "video,video,left" or "...,right".')
        left, right, side = fields
        votes.append((" v ".join(sorted((left, right))), left, right, fields[side == "right"]))
    coded = Trails.from_sequences(votes)
    table = coded.codes.reshape(-1, 4)
    links = table[:, 0].repeat(2), table[:, 1:3].ravel()
    return count_clicks(table[:, 0], table[:, 3], coded.labels, links)
