"""The labels that the study's config reads."""

from typing import NamedTuple


class Method(NamedTuple):
    title: str
    weighted: bool


METHODS = {
    "soliman": Method("Soliman", False),
    "swap": Method("Swap", False),
    "swap_exp": Method("SwapEXP", True),
    "resample": Method("ReSample", False),
    "resample_exp": Method("ReSampleEXP", True),
    "resample_all": Method("ReSampleAll", False),
}
