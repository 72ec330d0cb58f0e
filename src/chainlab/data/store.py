"""One file for a data set, the same bytes for the same data, quick to load in every job.

Scores are a Parquet file. Trails and graphs are NumPy archives, which hold no pickles.
"""

import io
import json
import os
from typing import TYPE_CHECKING

import numpy as np

from chainlab.data.trails import Trails
from chainlab.files import replacing

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.data.graph import Graph


def save(data: "pd.DataFrame | Trails | Graph", path: str | os.PathLike[str]) -> None:
    """Write scores, trails or a graph to `path`, whatever its suffix."""
    with replacing(path) as draft, draft.open("wb") as file:
        if isinstance(data, Trails):
            np.savez(
                file,
                codes=data.codes,
                offsets=data.offsets,
                labels=np.frombuffer(json.dumps(data.labels).encode(), np.uint8),
                held_out=data.held_out,
                min_count=data.min_count,
                end=data.end,
            )
        elif hasattr(data, "to_parquet"):
            data.to_parquet(file, index=False)
        else:
            edges, nodes = (
                np.frombuffer(table.to_parquet(index=False), np.uint8)
                for table in (data.edges, data.nodes)
            )
            np.savez(file, edges=edges, nodes=nodes, known=data.known)


def load_scores(path: str | os.PathLike[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_parquet(path)


def load_score_columns(path: str | os.PathLike[str]) -> dict[str, list]:
    """The scores as lists, with None in empty cells, for jobs too short to import pandas."""
    from pyarrow.parquet import ParquetFile

    return ParquetFile(path).read(use_threads=False).to_pydict()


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
        )


def load_graph(path: str | os.PathLike[str]) -> "Graph":
    import pandas as pd

    from chainlab.data.graph import Graph

    with np.load(path) as saved:
        edges, nodes = (pd.read_parquet(io.BytesIO(saved[name])) for name in ("edges", "nodes"))
        return Graph(edges, nodes, bool(saved["known"]))
