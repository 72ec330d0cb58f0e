"""Links added and removed, and the probabilities that the fitted scores then give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.errors import name_some
from chainlab.inversion.estimation import Estimate, follow
from chainlab.inversion.graph import formats
from chainlab.inversion.graph.links import INDEX, Links, compress
from chainlab.inversion.graph.network import check_columns, read_weights
from chainlab.inversion.solvers import own_f


@dataclass(frozen=True)
class Change:
    """The nodes whose links change (a mask), with their `old` and `new` links."""

    sources: Mask
    old: Links
    new: Links


def transitions(estimate: Estimate, add: object, remove: object) -> pd.DataFrame:
    """Each edge's probability after the change, given that a link is followed."""
    change, labels = read_change(estimate, add, remove), estimate.network.labels
    chain = whole_chain(estimate, change, new_probabilities(estimate, change.new))
    ends = {"source": labels[chain.sources()], "target": labels[chain.targets]}
    return pd.DataFrame(ends | {"probability": chain.weights})


def response(estimate: Estimate) -> own_f.Response | None:
    return own_f.checked(estimate.settings.f) if estimate.settings.f else None


def new_probabilities(estimate: Estimate, links: Links) -> Floats:
    return follow(links, estimate.log_scores, response(estimate))


def whole_chain(estimate: Estimate, change: Change, probabilities: Floats) -> Links:
    """The whole chain, with probabilities as weights and the changed nodes' new links."""
    links, new = estimate.network.links, change.new
    degrees = np.where(change.sources, np.diff(new.starts), np.diff(links.starts))
    starts = np.concatenate([[0], np.cumsum(degrees)]).astype(INDEX)
    fresh, kept = np.repeat(change.sources, degrees), links.spread(~change.sources)
    targets, weights = np.empty(len(fresh), INDEX), np.empty(len(fresh))
    targets[fresh], weights[fresh] = new.targets, probabilities
    targets[~fresh], weights[~fresh] = links.targets[kept], estimate.probabilities[kept]
    return Links(starts, targets, weights)


def read_change(estimate: Estimate, add: object, remove: object) -> Change:
    links, labels = estimate.network.links, estimate.network.labels
    added, removed = _read_edges("add", add, labels), _read_edges("remove", remove, labels)
    changed = np.zeros(links.size, bool)
    changed[added["source"]] = changed[removed["source"]] = True
    mine = links.spread(changed)
    starts = np.concatenate([[0], np.cumsum(np.diff(links.starts) * changed)]).astype(INDEX)
    # An edge that the visits force to zero stays so: its target's score is infinitely lower.
    old = Links(starts, links.targets[mine], links.weights[mine] * ~estimate.forced[mine])
    sources = old.sources()
    have = sources.astype(np.int64) * links.size + old.targets
    going = (removed["source"] * links.size + removed["target"]).to_numpy()
    if (absent := ~np.isin(going, have)).any():
        source, target = labels[list(divmod(going[absent][0], links.size))]
        raise InputError(f'remove: the graph has no edge "{source}" -> "{target}". Leave it out.')
    stay = ~np.isin(have, going)
    new, _, _ = compress(
        links.size,
        np.concatenate([sources[stay], added["source"].to_numpy(INDEX)]),
        np.concatenate([old.targets[stay], added["target"].to_numpy(INDEX)]),
        np.concatenate([old.weights[stay], added["weight"]]),
    )
    _check_comparable(estimate, new, added[added["weight"] > 0])
    return Change(changed, old, new)


def _read_edges(name: str, edges: object, labels: pd.Index) -> pd.DataFrame:
    """The edges with numbers for their nodes."""
    table = pd.DataFrame(columns=["source", "target"])
    if edges is not None:
        table, _ = formats.tables(edges, name)
        check_columns(name, table)
    ends = {end: labels.get_indexer(pd.Index(table[end])) for end in ("source", "target")}
    for end, nodes in ends.items():
        if (nodes < 0).any():
            raise InputError(
                f"{name}: the fit has no node {name_some(table[end][nodes < 0].unique())}, and so "
                "no score for it. Use the graph's labels, of the same type."
            )
    return pd.DataFrame(ends).assign(weight=read_weights(name, table) * np.ones(len(table)))


def _check_comparable(estimate: Estimate, new: Links, added: pd.DataFrame) -> None:
    """Refuse a new link unless the data say how its target's score compares with its rivals'."""
    labels, groups, logs = estimate.network.labels, estimate.groups, estimate.log_scores
    targets = added["target"].to_numpy()
    never_offered = ~estimate.traffic.reached[targets] & (groups[targets] == 0)
    if (unscored := np.isnan(logs[targets]) | never_offered).any():
        raise InputError(
            f"add: no visited node linked to {name_some(labels[targets[unscored]].unique())}, so "
            "the fit has no score to send traffic there by. Leave those links out."
        )
    offers = pd.DataFrame({"source": new.sources(), "target": new.targets})
    offers = offers.assign(group=groups[new.targets])[(new.weights > 0) & (groups[new.targets] > 0)]
    rivals = offers.drop_duplicates(["source", "group"])
    if len(mixed := rivals[rivals.duplicated("source", keep=False)]):
        (source, one), (_, other) = labels[mixed.iloc[0, :2]], labels[mixed.iloc[1, :2]]
        raise InputError(
            f'add: "{source}" would choose between "{one}" and "{other}", but they are in '
            "different groups, so their scores do not compare. Leave the link out, or fit with a "
            "prior, which puts all nodes on one scale."
        )
