"""Which source files a Python file can load, found without running it.

The kernel cache and the workflow's jobs both use this to tell when code has changed.
"""

import ast
import functools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from chainlab.errors import InputError

PACKAGE = Path(__file__).resolve().parent


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.Import | ast.ImportFrom]:
    """The imports that can run: those in functions too, but none under `if TYPE_CHECKING`."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            yield from _statements(node.orelse)
        elif not isinstance(node, ast.expr):
            yield from _statements(ast.iter_child_nodes(node))


@functools.cache
def names(file: Path) -> tuple[str, ...]:
    """The dotted names that `file` imports. A relative one keeps its leading dots."""
    try:
        tree = ast.parse(file.read_bytes(), str(file))
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None
    found = []
    for node in _statements(tree.body):
        start = ""
        if isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
        found += [start + alias.name for alias in node.names]
    return tuple(found)


def _along(root: Path, name: str) -> list[Path]:
    """The files under `root` that run when `name` is imported: its packages', then its own."""
    files: list[Path] = []
    for part in name.split("."):
        if (root / f"{part}.py").is_file():
            return [*files, root / f"{part}.py"]
        if not (root / part).is_dir():
            break
        root /= part
        files += root.glob("__init__.py")
    if root == PACKAGE or (root.is_relative_to(PACKAGE) and (root / "__init__.pyi").exists()):
        # These packages import their public names on first use, so any of their files may load.
        return files + [file for file in root.rglob("*.py") if "_workflow" not in file.parts]
    return files


def files_of(module: str) -> list[Path]:
    """The files that run when the chainlab module of this dotted name is imported."""
    return _along(PACKAGE.parent, module)


def _local_folders(file: Path) -> list[Path]:
    """Where a user's file finds modules that are not installed libraries."""
    folders = [file.parent, *(Path(entry).resolve() for entry in sys.path)]
    libraries = {"site-packages", "dist-packages"}
    # os.py marks a standard library. A job under conda has two on its path: also the launcher's.
    return [f for f in folders if not (libraries & {*f.parts} or (f / "os.py").is_file())]


@functools.cache
def _imported(file: Path) -> list[Path]:
    folders = [] if file.is_relative_to(PACKAGE) else _local_folders(file)
    files = []
    for name in names(file):
        if dots := len(name) - len(name.lstrip(".")):
            files += _along(file.parents[dots - 1], name[dots:])
        elif name.partition(".")[0] == PACKAGE.name:
            files += files_of(name)
        else:
            files += [found for folder in folders for found in _along(folder, name)]
    return files


def closure(files: Iterable[Path]) -> list[Path]:
    """`files`, and every file of chainlab's or of the user's that their imports can reach."""
    reached, pending = set(), [file.resolve() for file in files]
    while pending:
        if (file := pending.pop()) not in reached:
            reached.add(file)
            pending += _imported(file)
    return sorted(reached)
