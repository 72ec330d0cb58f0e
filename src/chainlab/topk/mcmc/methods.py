"""The names of the samplers and estimators. Light enough for the config schema."""

from typing import NamedTuple

SOLIMAN, SWAP, RESAMPLE, RESAMPLE_ALL, GIVEN = range(5)  # GIVEN: made outside, by a user's sampler


class Method(NamedTuple):
    title: str
    move: int
    weighted: bool
    """Whether the target is Equation 6's exp(beta Pr) in place of Pr."""


METHODS = {
    "soliman": Method("Soliman", SOLIMAN, False),
    "swap": Method("Swap", SWAP, False),
    "swap_exp": Method("SwapEXP", SWAP, True),
    "resample": Method("ReSample", RESAMPLE, False),
    "resample_exp": Method("ReSampleEXP", RESAMPLE, True),
    "resample_all": Method("ReSampleAll", RESAMPLE_ALL, False),
}

EXACT, EQUATION3, EQUATION5, FLAT = range(4)  # FLAT leaves only the moves to be timed
ESTIMATORS = {"exact": EXACT, "equation3": EQUATION3, "equation5": EQUATION5}
