"""The study's methods. To add a baseline, write its module and give it a row here."""

from chainlab.workflow.methods import Method

_BASELINES = "chainlab.inversion.baselines"

# The published figures are the slides' RMSE relative to Popularity.
# fmt: off
_ROWS = [
    Method("popularity", "Popularity", "#777777", ":", "X", f"{_BASELINES}.popularity",
           {"Wiki": 1.0, "Rest": 1.0, "Entree": 1.0, "Comedy": 1.0}),
    Method("uniform", "Uniform", "#56B4E9", "--", "s", f"{_BASELINES}.uniform",
           {"Wiki": 0.65, "Rest": 1.17, "Entree": 0.69, "Comedy": 0.65}),
    Method("pagerank", "PageRank", "#E69F00", "-.", "^", f"{_BASELINES}.pagerank",
           {"Wiki": 0.83, "Rest": 1.39, "Entree": 1.01, "Comedy": 0.9}),
    Method("temperature", "Temperature", "#CC79A7", "--", "v", f"{_BASELINES}.temperature",
           {"Wiki": 0.65, "Rest": 1.21, "Entree": 0.56, "Comedy": 0.78}),
    Method("inversion", "Inversion", "#009E73", "-", "o", "chainlab.inversion.inverse",
           {"Wiki": 0.57, "Rest": 0.59, "Entree": 0.42, "Comedy": 0.36}),
]
# fmt: on
METHODS = {method.key: method for method in _ROWS}
