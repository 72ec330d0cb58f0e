"""The memory and time that a rule asks a scheduler for."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Any

Amount = float | Callable[[Any, float], float]


def _megabytes(files: Iterable[str]) -> float:
    """Snakemake's `input.size_mb` starts an event loop for each call, a fifth of a dry run."""
    return max(map(os.path.getsize, filter(os.path.exists, files)), default=0) / 1e6


def needs(
    mem_mb: Amount, minutes: Amount, parts: Callable[[Any], Iterable[Any]] = lambda one: [one]
) -> dict[str, Callable[..., int]]:
    """A rule's memory and run time, doubled at each retry.

    Each is a number, or a function of one of the job's `parts` and of the largest input's size in
    MB. The parts run one after another: their times add up, and their memory does not.
    """

    def resource(amount: Amount, total: Callable[[list[float]], float]) -> Callable[..., int]:
        def value(wildcards: Any, input: Any, attempt: int) -> int:
            size = _megabytes(input)
            each = [amount(part, size) if callable(amount) else amount for part in parts(wildcards)]
            return math.ceil(total(each) * 2 ** (attempt - 1))

        return value

    return {"mem_mb": resource(mem_mb, max), "runtime": resource(minutes, lambda t: 1 + sum(t))}
