"""numba compilation, with a disk cache that cannot serve stale code.

numba looks only at a kernel's own file, so it misses an edit to a callee elsewhere. Here the
cache folder is named after the kernel's whole subpackage and the CPU.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core import caching
from numba.core.runtime import rtsys


@functools.cache
def _folder(package: Path) -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {llvm.get_host_cpu_name()}".encode())
    for source in [Path(__file__), *sorted(package.rglob("*.py"))]:
        digest.update(source.read_bytes())
    root = os.environ.get("CHAINLAB_CACHE") or platformdirs.user_cache_dir("chainlab")
    return Path(root, "kernels", f"{package.name}-{digest.hexdigest()[:16]}")


class _Locator(caching.InTreeCacheLocator):
    def __init__(self, py_func: Any, py_file: str) -> None:
        super().__init__(py_func, py_file)
        self._cache_path = str(_folder(Path(py_file).parent))

    def get_source_stamp(self) -> Any:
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
        with contextlib.suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Two writers would give one file name to different signatures.
        with contextlib.suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached in `$CHAINLAB_CACHE` or the user's cache folder if that is writable.

    A kernel may use kernels and constants from its own folder and below.
    """
    if function is None:
        return functools.partial(kernel, **options)
    dispatcher: Any = numba.njit(**{"error_model": "numpy", "nogil": True, **options})(function)
    with contextlib.suppress(RuntimeError):  # numba's word for a folder it cannot write to
        dispatcher._cache = _Cache(function)
    return dispatcher
