"""Compilation for the functions inside the samplers' loop."""

from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable


def inner(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` into the kernels that call it. It must not allocate an array.

    Without reference counting a step is several times faster, and without an entry point for
    Python it compiles sooner. Called from Python, it runs uncompiled.
    """
    register = register_jitable(_nrt=False, error_model="numpy", **options)
    return register(function) if function else register
