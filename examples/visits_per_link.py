"""An inversion method of your own: a node's visits for each link that leads to it.

inversion:
  own_methods: {per_link: {path: examples/visits_per_link.py}}
"""


def scores(edges, visits):
    """`edges` has source, target and weight, and `visits` is a Series with every node."""
    links_in = edges.groupby("target")["weight"].sum().reindex(visits.index, fill_value=0)
    return visits / links_in.where(links_in > 0, 1)
