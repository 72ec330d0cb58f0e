"""A sampler is a move and a target. Built-in ones are found by name, and a user's by path."""

import importlib
import os
import pkgutil
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chainlab import checks, plugins
from chainlab.errors import InputError
from chainlab.topk.mcmc import moves
from chainlab.topk.mcmc.state import State, States
from chainlab.topk.scores.distributions import Laws

Propose = Callable[[State[Any], np.random.Generator], float]
Undo = Callable[[State[Any]], None]


@dataclass(frozen=True)
class Sampler:
    """A way to propose rankings, which `topk.sample` takes as its `method`.

    Args:
        propose: `propose(state, rng)` changes `state` in place and returns log(reverse proposal /
            forward proposal). It may be plain Python or compiled by numba.
        weighted: Whether the target is Equation 6's exp(beta Pr) in place of Pr.
        name: Names the sampler in messages, and with the seed decides its random numbers.
        undo: `undo(state)` takes back a rejected proposal. Without it, the ranking and the scores
            are restored from a copy, which takes time in proportion to the number of objects.
        prepare: `prepare(laws, k, states)` runs once, and returns what becomes `state.memory`.
        always_accepted: Whether the proposals are draws from the target itself.

    >>> from chainlab import topk
    >>> def shuffle(state, rng):
    ...     rng.shuffle(state.ranking)
    ...     return 0.0
    >>> scores = topk.Scores.uniform([0, 2, 1], [3, 5, 4], ids=["a", "b", "c"])
    >>> topk.sample(scores, 2, topk.Sampler(shuffle), steps=50).sequence
    ('b', 'c')
    """

    propose: Propose
    weighted: bool = False
    name: str = "custom"
    _: KW_ONLY
    undo: Undo | None = None
    prepare: Callable[[Laws, int, States], object] | None = None
    always_accepted: bool = False


def load_sampler(
    path: str | os.PathLike[str], *, weighted: bool = False, name: str | None = None
) -> Sampler:
    """Run a Python file, and make a sampler of its function `propose`.

    Args:
        path: The file. It may import the modules that lie beside it.
        weighted: Whether the target is Equation 6's exp(beta Pr) in place of Pr.
        name: The sampler's name; by default the file's, without `.py`.

    Returns:
        A `Sampler`, to pass to `topk.sample` as its `method`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "stay.py")
    ...     _ = file.write_text("def propose(state, rng): return 0.0")
    ...     load_sampler(file).name
    'stay'
    """
    return Sampler(plugins.load(path, "propose"), weighted, name or Path(path).stem)


def built_in(key: str) -> Sampler:
    """The sampler whose move is the module `moves/KEY.py`; `KEY_exp` has the weighted target."""
    names = [module.name for module in pkgutil.iter_modules(moves.__path__)]
    if callable(key):
        raise InputError(f'There is no method "{key}". Wrap it in topk.Sampler.')
    name = key if key in names else str(key).removesuffix("_exp")
    if name not in names:
        checks.choice("method", key, [*names, *(f"{name}_exp" for name in names)])
    move = importlib.import_module(f"{moves.__name__}.{name}")
    always_accepted = getattr(move, "ALWAYS_ACCEPTED", False)
    if always_accepted and name != key:
        raise InputError(f'There is no method "{key}": {name} accepts every proposal. Use {name}.')
    undo, prepare = getattr(move, "undo", None), getattr(move, "prepare", None)
    return Sampler(
        move.propose, name != key, key, undo=undo, prepare=prepare, always_accepted=always_accepted
    )
