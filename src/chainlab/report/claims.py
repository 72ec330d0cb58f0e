"""The sources' empirical claims, each judged from the result tables by a stated rule."""

import dataclasses
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

COLUMNS = ["study", "claim", "method", "published", "measured", "verdict"]
VERDICTS = {True: "reproduced", False: "not reproduced", None: "not testable on this data"}


@dataclass(frozen=True)
class Evidence:
    """A study's summary tables and config section, and each data set's origin and format."""

    tables: Mapping[str, pd.DataFrame]
    settings: Mapping[str, Any]
    origins: Mapping[str, str]
    formats: Mapping[str, str]

    def real(self, format: str) -> list[str]:
        """The real data sets in a publisher's `format`. A look-alike is never among them."""
        return [n for n, f in self.formats.items() if f == format and self.origins[n] == "real"]


@dataclass(frozen=True)
class Claim:
    claim: str
    method: str
    """Starts with "source" or "ours": whose method was run."""
    published: str
    measured: str
    """With its spread across seeds or folds."""
    rule: str
    holds: bool | None
    """None if this run's data cannot test the claim."""


def judge(studies: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each claim of each study, with the `COLUMNS` and the `rule`."""
    rows = []
    for study, facts in studies.items():
        tables = {name: pd.read_parquet(path) for name, path in facts["tables"].items()}
        module = importlib.import_module(f"chainlab.studies.{study}.claims")
        for claim in module.claims(Evidence(**{**facts, "tables": tables})):
            verdict = VERDICTS[claim.holds]
            rows.append({"study": study, **dataclasses.asdict(claim), "verdict": verdict})
    return pd.DataFrame(rows, columns=[*COLUMNS, "rule"], dtype=str)
