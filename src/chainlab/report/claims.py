"""The sources' claims, each judged from the result tables by a stated rule."""

import importlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

COLUMNS = [
    *("study", "claim", "method", "published", "measured", "verdict"),
    *("remark", "reason", "rule", "source"),
]
"""The columns of claims.csv."""
VERDICTS = {True: "reproduced", False: "not reproduced", None: "not testable on this data"}
ON_A_SAMPLE = "on a sample"


@dataclass(frozen=True)
class Evidence:
    """A study's summary tables and config section, and each data set's origin and format."""

    tables: Mapping[str, pd.DataFrame]
    settings: Mapping[str, Any]
    origins: Mapping[str, str]
    formats: Mapping[str, str]
    samples: Collection[str] = ()
    """The data sets that stand for a publisher's, of which they are a part."""

    def real(self, format: str) -> list[str]:
        """The real data in a publisher's `format`: the whole if it ran, or else its samples."""
        names = [n for n, f in self.formats.items() if f == format and self.origins[n] == "real"]
        return [name for name in names if name not in self.samples] or names


@dataclass(frozen=True)
class Claim:
    """One claim of a source, with the verdict that the source's own method gives."""

    claim: str
    method: str
    """The source's method that was run."""
    published: str
    measured: str
    """With its spread across seeds or folds."""
    rule: str
    holds: bool | None
    """None if this run cannot test the claim."""
    reason: str = ""
    """Why it cannot, and what would."""
    remark: str = ""
    """What our own methods find, or what else a reader should know. It decides nothing."""
    source: str = ""
    """Where the source makes the claim."""
    evidence: Sequence[str] = ()
    """The names of the exhibits that show it."""
    on_sample: bool = False


def judge(studies: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each claim of each study.

    Besides the `COLUMNS` it has `outcome`, the verdict without "on a sample", and `evidence`, the
    names of those of the claim's exhibits that this run has.
    """
    rows = []
    for study, given in studies.items():
        facts = dict(given)
        shown = facts.pop("exhibits")
        facts["tables"] = {name: pd.read_parquet(path) for name, path in facts["tables"].items()}
        module = importlib.import_module(f"chainlab.studies.{study}.claims")
        for claim in module.claims(Evidence(**facts)):
            outcome = VERDICTS[claim.holds]
            marked = claim.on_sample and claim.holds is not None
            rows.append(
                vars(claim)
                | {"study": study, "outcome": outcome}
                | {"verdict": f"{outcome} {ON_A_SAMPLE}" if marked else outcome}
                | {"evidence": [name for name in claim.evidence if name in shown]}
            )
    return pd.DataFrame(rows, columns=[*COLUMNS, "outcome", "evidence"])
