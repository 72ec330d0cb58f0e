"""Reading a config of format version 1, which had `topk.noisy` in place of a list of estimators."""

import sys

from chainlab.workflow.layers import Values, merge

# Where the defaults of version 1 differ from today's, `noisy` aside.
_DEFAULTS = {
    "topk": {"estimator": ["exact", "equation5"]},
    "datasets": {
        "lastfm": {"url": "http://mtg.upf.edu/static/datasets/last.fm/lastfm-dataset-1K.tar.gz"},
        "entree": {"url": "http://archive.ics.uci.edu/ml/databases/entree/entree_data.tar.gz"},
    },
}


def upgrade(layer: Values, defaults: Values) -> tuple[Values, Values]:
    """`layer` in today's format, and the defaults that it was written against."""
    topk = layer.get("topk")
    has_noisy = isinstance(topk, dict) and "noisy" in topk
    if str(layer.get("version")) != "1" and ("version" in layer or not has_noisy):
        return layer, defaults
    layer = layer | {"version": 2}
    if isinstance(topk, dict) and has_noisy:
        layer["topk"] = _without_noisy(topk)
    return layer, merge(defaults, _DEFAULTS)


def _without_noisy(topk: Values) -> Values:
    """The second experiment becomes a second estimator. Version 1 ran it only beside exact Pr."""
    topk = dict(topk)
    noisy = topk.pop("noisy")
    noisy = noisy if isinstance(noisy, dict) else {}
    if topk.setdefault("estimator", "exact") == "exact" and noisy.get("datasets") != []:
        topk["estimator"] = ["exact", noisy.get("estimator", "equation5")]
        print(
            f"Note: topk.noisy is read as `estimator: [{', '.join(topk['estimator'])}]`, and both "
            "run on the study's data sets, seeds and steps. Write that in its place.",
            file=sys.stderr,
        )
    return topk
