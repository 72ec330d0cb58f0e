"""numba compilation, with a disk cache that cannot serve stale code.

numba looks only at a kernel's own file, so it misses an edit to a callee elsewhere. Here the
cache folder is named after the CPU and every file that the kernel's file can reach by imports.
"""

import contextlib
import functools
import hashlib
import inspect
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import llvmlite.binding as llvm
import numba
import platformdirs
from llvmlite import ir
from numba.core import caching, cgutils, types
from numba.core.runtime import rtsys
from numba.extending import intrinsic, is_jitted, register_jitable

from chainlab import imports

Function = TypeVar("Function", bound=Callable[..., object])

_read = functools.cache(Path.read_bytes)


def _sources(function: Any) -> Iterator[Path]:
    """The file of `function`, and those of the functions that it was handed by an outer one."""
    yield Path(function.__code__.co_filename)
    for cell in function.__closure__ or ():
        handed = getattr(cell.cell_contents, "py_func", cell.cell_contents)
        if inspect.isfunction(handed):
            yield from _sources(handed)


@functools.cache
def _folder(*sources: Path) -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {llvm.get_host_cpu_name()}".encode())
    for file in imports.closure(sources):
        digest.update(_read(file))
    root = os.environ.get("CHAINLAB_CACHE") or platformdirs.user_cache_dir("chainlab")
    return Path(root, "kernels", f"{sources[0].stem}-{digest.hexdigest()[:16]}")


class _Locator(caching.InTreeCacheLocator):
    def __init__(self, py_func: Any, py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._cache_path = str(_folder(*_sources(py_func)))

    def get_source_stamp(self) -> str:
        return self._cache_path


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg, a third of a short job's
        # time. Compiled code needs only the symbols of the runtime and of `hash`.
        import numba.cpython.hashing  # noqa: F401

        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged file can make unpickling raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Two writers would give one file name to different signatures.
        with contextlib.suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            super().save_overload(sig, data)


@overload
def kernel(function: Function, /, **options: object) -> Function: ...
@overload
def kernel(**options: object) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: object) -> Any:
    """`numba.njit`, cached in `$CHAINLAB_CACHE` or the user's cache folder if that is writable."""
    if function is None:
        return functools.partial(kernel, **options)
    # Unless these are set, numba takes them from whichever kernel happens to call this one first.
    own = {"_nrt": True, "fastmath": False, "forceinline": False}
    usual = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
    settings: dict[str, Any] = {**usual, **own, **options}
    dispatcher = numba.njit(**settings)(function)
    with contextlib.suppress(RuntimeError):  # numba's word for a folder it cannot write to
        dispatcher._cache = _Cache(function)
    return dispatcher


@overload
def inner(function: Function, /) -> Function: ...
@overload
def inner(**options: object) -> Callable[[Function], Function]: ...
def inner(function: Any = None, /, **options: object) -> Any:
    """Compile `function` into the kernels that call it. It must not allocate an array.

    Without reference counting a step is several times faster, and without an entry point for
    Python it compiles sooner. Called from Python, it runs uncompiled.
    """
    if function is None:
        return functools.partial(inner, **options)
    function.is_inner = True
    return cast(Any, register_jitable)(_nrt=False, error_model="numpy", **options)(function)


def is_compiled(function: Callable[..., object]) -> bool:
    """Whether a kernel can call `function`."""
    return hasattr(function, "is_inner") or is_jitted(function)


def by_address(function: Function, *arguments: object) -> Function:
    """The kernel `function`, compiled for arguments like these, as a value that kernels can call.

    A kernel that calls another by name gets a copy of it, which is optimised all over again. One
    that is handed this value compiles as fast as if the callee were empty. The callee needs
    the option `no_cfunc_wrapper=False`.
    """
    import numba.experimental.function_type  # teaches numba the type of the result

    signature = tuple(map(numba.typeof, arguments))
    dispatcher = cast(Any, function)
    dispatcher.compile(signature)
    return cast(Function, types.CompileResultWAP(dispatcher.overloads[signature]))


@intrinsic
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        write, keep, is_data = (cgutils.int32_t(flag) for flag in (1, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, write, keep, is_data])

    return types.void(array, index), generate


prefetch = cast(Callable[[object, object], None], _prefetch)
"""In a kernel, `prefetch(array, index)` starts to load that entry into the CPU's cache."""
