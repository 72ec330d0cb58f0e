"""Hashes of the code and the files that a job depends on."""

import ast
import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from chainlab import imports
from chainlab.files import replacing

STATE = Path(".snakemake", "chainlab")
"""Where the workflow keeps what is not a result."""
LIBRARIES = {
    *("numpy", "scipy", "pandas", "pyarrow", "numba", "jax", "optax"),
    *("matplotlib", "seaborn", "jinja2"),
}
"""The libraries whose version can change a result."""


def digest(value: object, length: int = 16) -> str:
    """A hash of plain data: dicts, lists, text and numbers."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name not in ("__pycache__", "_workflow"))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def content(path: Path) -> str:
    """The SHA-256 of a file's bytes, or of the names and hashes of all files in a folder."""
    if path.is_dir():
        return digest([(str(f.relative_to(path)), content(f)) for f in files_in(path)], 64)
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _syntax(file: Path) -> str:
    """A hash of Python code that ignores comments, layout and docstrings."""
    tree = ast.parse(file.read_bytes(), str(file))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line
                for line in node.body
                if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return digest(ast.dump(tree))


@functools.cache
def _templates(folder: Path) -> list[Path]:
    """The files in one of chainlab's folders that its modules read as data."""
    if not folder.is_relative_to(imports.PACKAGE):
        return []
    return [file for file in folder.iterdir() if file.suffix in (".jinja", ".css", ".js")]


class Hashes:
    """The hashes of files, each as it was when first asked for."""

    def __init__(self, known: dict[str, str] | None = None) -> None:
        self.known = known or {}
        # Parsing is slow, so each syntax tree's hash is remembered under that of the file's bytes.
        self._trees: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            self._trees = json.loads((STATE / "trees.json").read_bytes())

    def __call__(self, file: Path) -> str:
        if str(file) not in self.known:
            found = content(file)
            if file.suffix == ".py":
                found = self._trees[found] = self._trees.get(found) or _syntax(file)
            self.known[str(file)] = found
        return self.known[str(file)]

    def remember(self) -> None:
        with replacing(STATE / "trees.json") as draft:
            draft.write_text(json.dumps(self._trees))

    def of_code(self, files: Iterable[Path]) -> str:
        """One hash of Python files and the templates beside them, wherever their folder lies."""
        files = list(files)
        templates = {template for file in files for template in _templates(file.parent)}
        return digest(sorted((file.name, self(file)) for file in (*files, *templates)))


def reach(code: Iterable[str]) -> list[Path]:
    """The files that `code` can load: each name is a Python file or a module of chainlab's."""
    roots = []
    for name in code:
        is_module = name.startswith("chainlab.") and not name.endswith(".py")
        roots += imports.files_of(name) if is_module else [Path(name)]
    return imports.closure(roots)


def libraries(files: Iterable[Path]) -> list[str]:
    """Those of the `LIBRARIES` that `files` import."""
    return sorted({name.partition(".")[0] for f in files for name in imports.names(f)} & LIBRARIES)
