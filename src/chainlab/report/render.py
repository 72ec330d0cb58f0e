"""Drawing a study's figure from its summary table."""

import pkgutil
from collections.abc import Mapping

import pandas as pd

from chainlab.report import theme


def render(
    study: str,
    draw: str,
    summary: str,
    stem: str,
    title: str,
    data: str,
    origins: Mapping[str, str],
) -> None:
    """Write `<stem>.png` and `<stem>.pdf`. Where origins are mixed, each panel names its own."""
    table = pd.read_parquet(summary)
    if "dataset" in table and len(set(origins.values())) > 1:
        names = {name: f"{name} ({origin})" for name, origin in origins.items()}
        table["dataset"] = table["dataset"].map(lambda name: names.get(name, name))
    figure = pkgutil.resolve_name(f"chainlab.studies.{study}.figures:{draw}")(table)
    theme.save(figure, f"{stem}.png", f"{stem}.pdf", title=f"{title} ({data} data)")
