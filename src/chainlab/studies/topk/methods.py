"""The study's samplers. To add one, write its move and give it a row here."""

from dataclasses import dataclass, replace

from chainlab.workflow.methods import Method


@dataclass(frozen=True)
class Sampler(Method):
    weighted: bool = False
    """Whether the target is Equation 6's exp(beta Pr) in place of Pr. A key's `_exp` says so."""
    worst_case: str = ""
    """The time to propose a state, as the paper's Table 2 gives it."""


_MOVES = "chainlab.topk.mcmc.moves"

# The published figure is Table 3's: the seconds that one step took.
# fmt: off
_ROWS = [
    Sampler("soliman", "Soliman", "#777777", ":", "X", f"{_MOVES}.soliman",
            {"step seconds": 0.0058}, worst_case="O(nk)"),
    Sampler("swap", "Swap", "#0072B2", "--", "o", f"{_MOVES}.swap",
            {"step seconds": 1.9128}, worst_case="O(1)"),
    Sampler("swap_exp", "SwapEXP", "#E69F00", "-", "s", f"{_MOVES}.swap",
            {"step seconds": 0.1163}, worst_case="O(1)"),
    Sampler("resample", "ReSample", "#009E73", "-.", "^", f"{_MOVES}.resample",
            {"step seconds": 0.0523}, worst_case="O(n)"),
    Sampler("resample_exp", "ReSampleEXP", "#CC79A7", "--", "v", f"{_MOVES}.resample",
            {"step seconds": 0.0071}, worst_case="O(n)"),
    Sampler("resample_all", "ReSampleAll", "#000000", "-", "D", f"{_MOVES}.resample_all",
            {"step seconds": 0.9056}, worst_case="O(n log k)"),
]
# fmt: on
METHODS = {row.key: replace(row, weighted=row.key.endswith("_exp")) for row in _ROWS}
