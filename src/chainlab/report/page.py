"""The report: one HTML page that holds its own figures."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from chainlab.report import tables
from chainlab.report.claims import VERDICTS

ROWS_SHOWN = 40


def _content(exhibit: Mapping[str, Any]) -> dict[str, Any]:
    if exhibit["draw"]:
        return {"png": base64.b64encode(Path(f"{exhibit['stem']}.png").read_bytes()).decode()}
    table = tables.with_origin(
        pd.read_parquet(exhibit["summary"]).drop(columns="key", errors="ignore"), exhibit["origins"]
    )
    header, *rows = tables.cells(table.head(ROWS_SHOWN))
    return {"header": header, "rows": rows, "length": len(table), "right": tables.numeric(table)}


def render(
    claims: pd.DataFrame,
    exhibits: Sequence[Mapping[str, Any]],
    datasets: Sequence[Mapping[str, str]],
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        claims=claims.to_dict("records"),
        verdicts=claims["verdict"].value_counts().to_dict(),
        untestable=VERDICTS[None],
        exhibits=[{**exhibit, **_content(exhibit)} for exhibit in exhibits],
        datasets=datasets,
    )
