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
NEEDS_REAL_DATA = "needs the real data"
TOO_SMALL = "the run is smaller than the source's experiment"


@dataclass(frozen=True)
class Finding:
    """What one test measured, and whether the claim holds by it."""

    measured: str
    holds: bool | None
    """None if the test cannot say."""
    reason: str = TOO_SMALL
    """Why it cannot, in a few words."""

    def aside(self, whose: str) -> str:
        """The finding of a method of ours, as a remark."""
        outcome = "" if self.holds is None else f", it {'holds' if self.holds else 'does not hold'}"
        return f"With {whose}{outcome} ({self.measured})."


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
    rule: str
    finding: Finding
    remark: str = ""
    """What our own methods find, or what else a reader should know. It decides nothing."""
    source: str = ""
    """Where the source makes the claim."""
    evidence: Sequence[str] = ()
    """The names of the exhibits that show it."""
    on_sample: bool = False
    timing: str = ""
    """A remark with times measured on this machine. claims.csv is the same on all, so omits it."""


def judge(studies: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each claim of each study.

    Besides the `COLUMNS` it has `outcome`, the verdict without "on a sample"; `evidence`, the
    names of those of the claim's exhibits that this run has; and `timing`.
    """
    rows = []
    for study, given in studies.items():
        facts = dict(given)
        shown = facts.pop("exhibits")
        facts["tables"] = {name: pd.read_parquet(path) for name, path in facts["tables"].items()}
        module = importlib.import_module(f"chainlab.studies.{study}.claims")
        for claim in module.claims(Evidence(**facts)):
            holds = claim.finding.holds
            outcome, marked = VERDICTS[holds], claim.on_sample and holds is not None
            rows.append(
                vars(claim)
                | {"study": study, "measured": claim.finding.measured, "outcome": outcome}
                | {"reason": claim.finding.reason if holds is None else ""}
                | {"verdict": f"{outcome} {ON_A_SAMPLE}" if marked else outcome}
                | {"evidence": [name for name in claim.evidence if name in shown]}
            )
    return pd.DataFrame(rows, columns=[*COLUMNS, "outcome", "evidence", "timing"], dtype=object)
