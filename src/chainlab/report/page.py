"""The report: one HTML page that holds its figures, its tables and the files to download."""

import base64
import gzip
import json
import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from chainlab.report import text
from chainlab.report.claims import VERDICTS
from chainlab.report.introduction import Term
from chainlab.report.sections import Item, Section, sections
from chainlab.report.tables import filled

LONG_TABLE, ROWS_AT_A_TIME = 150, 25
"""A table of more rows than the first is shown so many at a time, and downloads only as CSV."""
FORMATS = {"pdf": "PDF", "svg": "SVG", "csv": "CSV", "md": "Markdown", "tex": "LaTeX"}
_SENTENCE = 30  # characters from which a column's text wraps


def _packed(content: bytes) -> str:
    """What `unpack` in page.js reads."""
    return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()


def _image(item: Item) -> dict[str, Any]:
    png = Path(item.files["png"]).read_bytes()
    width, height = struct.unpack(">II", png[16:24])
    return {"png": base64.b64encode(png).decode(), "width": width, "height": height}


def _table(table: pd.DataFrame, origins: Mapping[str, str]) -> dict[str, Any]:
    # The caption names a lone data set or origin, and on a phone these columns fill the screen.
    distinct = {"dataset": len(origins), "data": len(set(origins.values()))}
    table = filled(table[[name for name in table if distinct.get(str(name)) != 1]])
    header, *rows = text.cells(table)
    long = len(rows) > LONG_TABLE
    longest = [max(map(len, column)) for column in zip(header, *rows[:LONG_TABLE], strict=True)]
    return {
        "header": header,
        "rows": rows[:ROWS_AT_A_TIME] if long else rows,
        "length": len(rows),
        "packed": _packed(json.dumps(rows, separators=(",", ":")).encode()) if long else "",
        "kinds": [
            "number" if right else "prose" if width > _SENTENCE else ""
            for right, width in zip(text.numeric(table), longest, strict=True)
        ],
    }


def _downloads(item: Item) -> list[dict[str, str]]:
    long = item.table is not None and len(item.table) > LONG_TABLE
    return [
        {"label": label, "name": f"{item.id}.{suffix}", "packed": _packed(Path(file).read_bytes())}
        for suffix, label in FORMATS.items()
        if (file := item.files.get(suffix)) and (suffix == "csv" or not long)
    ]


def _on_data(origins: Mapping[str, str]) -> str:
    """Data sets' names with their origins, as in "a and b (real); c (synthetic)"."""
    names = defaultdict(list)
    for name, origin in origins.items():
        names[origin].append(name)
    return "; ".join(f"{text.listed(same)} ({origin})" for origin, same in names.items())


class _Glossary:
    """Hands out each term of a study once, to the first passage that uses it."""

    def __init__(self) -> None:
        self._explained: set[Term] = set()

    def __call__(self, section: Section, *passages: str | Iterable[str]) -> list[Term]:
        words = "\n".join(p if isinstance(p, str) else "\n".join(p) for p in passages)
        terms = [term for term in section.introduction.terms if term not in self._explained]
        new: list[Term] = []
        # An explanation may itself use a term.
        while used := [
            term
            for term in terms
            if term not in new and re.search(rf"(?i)\b({term.pattern or term.name})\b", words)
        ]:
            new += used
            words = "\n".join(term.meaning for term in used)
        self._explained.update(new)
        return sorted(new, key=terms.index)


def render(
    contents: Mapping[str, Any], claims: pd.DataFrame, facts: Mapping[str, Any], config: str
) -> str:
    """The page.

    Args:
        contents: What ran, from `workflow.contents.contents`.
        claims: The result of `claims.judge`.
        facts: The run's version, revision and command, from `workflow.provenance.facts`.
        config: The text of a config that gives the same run.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"listed": text.listed, "counted": text.counted, "number": text.number}
    environment.filters |= {"image": _image, "table": _table, "downloads": _downloads}
    environment.filters |= {"on_data": _on_data, "packed": lambda words: _packed(words.encode())}
    datasets = [
        dataset | json.loads(Path(dataset["description"]).read_bytes())
        for dataset in sorted(contents["datasets"], key=lambda dataset: not dataset["own"])
    ]
    return environment.get_template("page.html.jinja").render(
        sections=sections(contents, claims),
        verdicts=VERDICTS,
        new_terms=_Glossary(),
        datasets=datasets,
        method_files=contents["method_files"],
        gaps=contents["gaps"],
        facts=facts,
        config=config,
        long_table=LONG_TABLE,
        rows_at_a_time=ROWS_AT_A_TIME,
    )
