"""Hashes of the code and the files that a job depends on."""

import ast
import functools
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

LIBRARIES = {
    *("numpy", "scipy", "pandas", "pyarrow", "numba", "jax", "optax"),
    *("matplotlib", "jinja2"),
}
_version = functools.cache(metadata.version)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name not in ("__pycache__", "_workflow"))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def content(path: Path) -> str:
    """A hash of a file's bytes, or of the names and bytes of all files in a folder."""
    if path.is_dir():
        return _digest((str(file.relative_to(path)), content(file)) for file in _files(path))
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def _summary(file: Path) -> tuple[str, list[str]]:
    """A hash that ignores comments, layout and docstrings, and the names the file imports."""
    if file.suffix not in (".py", ".pyi"):
        return content(file), []
    tree = ast.parse(file.read_bytes(), str(file))
    imports = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imports |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line
                for line in node.body
                if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return _digest([ast.dump(tree)]), sorted(imports)


def _unit(name: str) -> str:
    """The subpackage or top-level module that a dotted name lies in.

    Subpackages count whole, because their lazy imports and registries cannot be followed.
    `workflow` has neither, and its modules count singly, so that a caption reruns no job.
    """
    parts = name.split(".")
    return ".".join(parts[: 3 if parts[1:2] == ["workflow"] else 2])


class Source:
    """A frozen copy of the package. Jobs import it, so they run the code that was hashed."""

    def __init__(self, package: Path, store: Path) -> None:
        self.folder = store / content(package)
        if not self.folder.exists():
            self._freeze(package)
        self._units = json.loads((self.folder / "units.json").read_text())
        self.fingerprint = functools.cache(self._fingerprint)

    def _freeze(self, package: Path) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            draft = Path(scratch, "draft")
            units: dict[str, list[Any]] = {}
            for file in _files(package):
                name = "chainlab" / file.relative_to(package)
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, draft / name)
                module = ".".join(name.with_suffix("").parts)
                units.setdefault(_unit(module), []).append((str(name), *_summary(file)))
            (draft / "units.json").write_text(json.dumps(units))
            try:
                draft.rename(self.folder)
            except OSError:
                if not self.folder.exists():  # otherwise another run got there first
                    raise

    def _fingerprint(self, script: Path) -> dict[str, Any]:
        """The hash of a script with all it can reach, and the libraries' versions."""
        digest, pending = _summary(script)
        hashes, imported = {"script": digest}, set()
        while pending:
            name = pending.pop()
            imported.add(name.partition(".")[0])
            for unit in self._units if name == "chainlab" else [_unit(name)]:
                for file, digest, imports in self._units.get(unit, []):
                    if file not in hashes:
                        hashes[file] = digest
                        pending += imports
        return {
            "code": _digest(sorted(hashes.items())),
            "libraries": {name: _version(name) for name in sorted(imported & LIBRARIES)},
        }
