"""The first-order Markov chain."""

import dataclasses
from typing import ClassVar

from chainlab.sequences.lamp.model import Lamp


@dataclasses.dataclass(eq=False)
class FirstOrder(Lamp):
    """LAMP of order 1: the next item depends on the current one alone. Settings are `Lamp`'s.

    Example:
        >>> FirstOrder().fit([list("abcabcabc")]).recommend(["c", "a"], top=1).index[0]
        'b'
    """

    name: ClassVar[str] = "first_order"
    order: int = dataclasses.field(default=1, init=False)
