"""One file for a data set, the same bytes for the same data, quick to load in every job.

Scores are a Parquet file. Trails and graphs are NumPy archives, which hold no pickles.
"""

import io
import json
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chainlab.data.graph import Graph
from chainlab.data.trails import Trails
from chainlab.files import replacing

if TYPE_CHECKING:
    import pandas as pd

_USUAL = {"last": False, "train_share": 1.0, "reading": {}}


def save(data: "pd.DataFrame | Trails | Graph", path: str | os.PathLike[str]) -> None:
    """Write scores, trails or a graph to `path`, whatever its suffix."""
    with replacing(path) as draft, draft.open("wb") as file:
        if isinstance(data, Trails):
            changed = {
                name: value
                for name, usual in _USUAL.items()
                if (value := getattr(data, name)) != usual
            }
            settings: dict[str, Any] = {"settings": _bytes(changed)} if changed else {}
            np.savez(
                file,
                codes=data.codes,
                offsets=data.offsets,
                labels=_bytes(data.labels),
                held_out=data.held_out,
                min_count=data.min_count,
                end=data.end,
                **settings,
            )
        elif not isinstance(data, Graph):
            file.write(_parquet(data))
        else:
            edges, nodes = (
                np.frombuffer(_parquet(table), np.uint8) for table in (data.edges, data.nodes)
            )
            np.savez(file, edges=edges, nodes=nodes, known=data.known)


def _bytes(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, sort_keys=True).encode(), np.uint8)


def _parquet(table: "pd.DataFrame") -> bytes:
    bare = table.copy(deep=False)
    bare.attrs = {"draws": True} if table.attrs.get("draws") else {}  # not the description
    return bare.to_parquet(index=False)


def load_scores(path: str | os.PathLike[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_parquet(path)


def load_score_columns(path: str | os.PathLike[str]) -> "dict[str, list[Any]] | pd.DataFrame":
    """The scores as lists, with None in empty cells, for jobs too short to import pandas.

    Joint draws come as their frame, whose `attrs` mark them.
    """
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(path)
    if b"PANDAS_ATTRS" in (file.schema_arrow.metadata or {}):
        return load_scores(path)
    return file.read(use_threads=False).to_pydict()


def load_trails(path: str | os.PathLike[str]) -> Trails:
    with np.load(path) as saved:
        labels = json.loads(saved["labels"].tobytes())
        return Trails(
            saved["codes"],
            saved["offsets"],
            labels,
            saved["held_out"],
            int(saved["min_count"]),
            int(saved["end"]),
            **(json.loads(saved["settings"].tobytes()) if "settings" in saved else {}),
        )


def load_graph(path: str | os.PathLike[str]) -> Graph:
    import pandas as pd

    with np.load(path) as saved:
        edges, nodes = (pd.read_parquet(io.BytesIO(saved[name])) for name in ("edges", "nodes"))
        return Graph(edges, nodes, bool(saved["known"]))
