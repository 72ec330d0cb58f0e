"""What the rules that gather, draw, tabulate and judge are told: the exhibits and their data."""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from chainlab.files import replacing
from chainlab.workflow.hashing import STATE
from chainlab.workflow.plan import Plan, listed
from chainlab.workflow.runs import Run
from chainlab.workflow.study import Measure


def summary_file(study: str, name: str) -> str:
    return f"results/summaries/{study}/{name}.parquet"


class Presentation:
    """The figures, tables and claims that follow from a plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.figures = plan.config.common.figures
        self._printing = self.figures.model_dump(include={"width", "titles", "dpi"})
        self.exhibits = functools.cache(self._exhibits)

    def origins(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self._plan.catalogue[name].origin for name in names}

    def methods(self, study: str, settings: Any = None) -> list[dict[str, str]]:
        """How each method of a study looks in its figures."""
        found = self._plan.studies[study].methods(settings or self._plan.setups[study].settings)
        return [
            {"key": key, "label": method.label, "line": method.line, "marker": method.marker}
            | {"colour": self.figures.colours.get(key, method.colour)}
            for key, method in found.items()
        ]

    def summaries(self, study: str) -> list[str]:
        """The files of a study's summary tables: one for each exhibit, and the claims' evidence."""
        shown = [exhibit["summary"] for exhibit in self.exhibits(study)]
        return list(dict.fromkeys([*shown, *self.evidence(study)["tables"].values()]))

    def listing(self, study: str) -> str:
        """A file that changes whenever the list of a study's outputs does.

        Snakemake ignores a job's changed params and inputs once the job has an output that it
        has no record of. So the rules whose outputs follow from the config read this file.
        """
        shown = [[exhibit["stem"], *exhibit["files"].values()] for exhibit in self.exhibits(study)]
        text = repr([self._plan.setups[study].datasets, self.summaries(study), shown])
        name = STATE / "listings" / study
        file = self._plan.prefix / name
        if not file.exists() or file.read_text("utf-8") != text:
            with replacing(file) as draft:
                draft.write_text(text, encoding="utf-8")
        return str(name)

    def gathering(self, study: str) -> dict[str, Any]:
        """The settings of the job that turns a study's runs into its summary tables."""
        labels = {method["key"]: method["label"] for method in self.methods(study)}
        own = self._plan.studies[study].summary(self._plan.setups[study])
        return {"runs": listed(self._plan.runs[study]), "labels": labels, **own}

    def _exhibits(self, study: str) -> list[dict[str, Any]]:
        """A study's figures and tables, in the report's order, each with its data's origin."""
        if study not in self._plan.active:
            return []
        exhibits = []
        for exhibit in self._plan.studies[study].exhibits(self._plan.setups[study]):
            origins = self.origins(exhibit.datasets)
            data = " and ".join(sorted(set(origins.values()))) or "synthetic"
            stem = f"results/{'figures' if exhibit.draw else 'tables'}/{study}/{exhibit.name}"
            exhibits.append(
                dataclasses.asdict(exhibit)
                | {"study": study, "origins": origins, "data": data}
                | {"summary": summary_file(study, exhibit.table or exhibit.name)}
                | {"stem": stem, "files": self.figure_files(stem) if exhibit.draw else {}}
            )
        return exhibits

    def figure_files(self, stem: str) -> dict[str, str]:
        """A figure's file in each format.

        The page holds a PNG and a PDF. Those that `formats` leaves out are kept with the summaries.
        """
        aside = stem.replace("results/", "results/summaries/", 1)
        files = {suffix: f"{aside}.{suffix}" for suffix in ("png", "pdf")}
        return files | {suffix: f"{stem}.{suffix}" for suffix in self.figures.formats}

    def drawing(self, study: str) -> dict[str, Any]:
        """The settings of the job that draws a study's figures."""
        keys = ("study", "draw", "options", "summary", "files", "title", "note", "origins")
        figures = [exhibit for exhibit in self.exhibits(study) if exhibit["draw"]]
        return {
            "exhibits": [{key: figure[key] for key in keys} for figure in figures],
            "methods": self.methods(study),
            "settings": self._printing,
        }

    def evidence(self, study: str) -> dict[str, Any]:
        """What a study's claims are judged from."""
        setup = self._plan.setups[study]
        names = self._plan.studies[study].evidence(setup) if study in self._plan.active else []
        return {
            "tables": {name: summary_file(study, name) for name in names},
            "settings": setup.settings,
            "origins": self.origins(setup.datasets),
            "formats": {name: setup.source(name) for name in setup.datasets},
            "samples": [name for name in setup.datasets if setup.catalogue[name].stands_for],
            "exhibits": [exhibit["name"] for exhibit in self.exhibits(study)],
        }

    def sweep_runs(self, name: str) -> list[Run]:
        return [run for point in self._plan.config.sweeps[name] for run in point.runs]

    def summaries_module(self, sweep: str) -> str:
        return self._plan.studies[self._plan.config.common.sweeps[sweep].study].summaries

    def sweep_table(self, name: str) -> dict[str, Any]:
        """The settings of the job that gathers a sweep's runs into its table."""
        points = self._plan.config.sweeps[name]
        return {
            "summaries": self.summaries_module(name),
            "points": [{"values": p.values, "runs": listed(p.runs)} for p in points],
            "labels": {m["key"]: m["label"] for m in self.sweep_figure(name)["methods"]},
        }

    def sweep_figure(self, name: str) -> dict[str, Any]:
        """What a sweep's figure, and its section of the report, show."""
        sweep, points = self._plan.config.common.sweeps[name], self._plan.config.sweeps[name]
        main = self._plan.studies[sweep.study].measure
        methods = {m["key"]: m for p in points for m in self.methods(sweep.study, p.setup.settings)}
        measure = Measure(sweep.measure, sweep.measure, apart=main.apart) if sweep.measure else main
        first = next(iter(sweep.vary))
        return {
            "name": name,
            "study": sweep.study,
            "set": sweep.set,
            "vary": list(sweep.vary),
            "measure": measure,
            "methods": list(methods.values()),
            "origins": self.origins(name for point in points for name in point.setup.datasets),
            "title": f"{measure.label} against {first}",
            "caption": "Markers are means, and whiskers span the seeds and folds. Runs that differ "
            "in anything else have separate panels. Methods are set slightly apart sideways.",
            "files": self.figure_files(f"results/sweeps/{name}/figure"),
        }

    def sweep_drawing(self, name: str) -> dict[str, Any]:
        """The settings of the job that draws a sweep's figure."""
        return {"sweep": self.sweep_figure(name), "settings": self._printing}

    def caption_file(self, exhibit: Mapping[str, Any]) -> str:
        """The exhibit's caption as the reStructuredText template that `--report` wants."""
        text = "{title}. {caption} Sizes: {sizes}. Data: {data}.".format_map(exhibit)
        text = re.sub(r"([\\*`_|{}<>])", r"\\\1", f"{exhibit['source']} {text}".strip())
        file = STATE.absolute() / "captions" / f"{hashlib.sha256(text.encode()).hexdigest()}.rst"
        if not file.exists():
            with replacing(file) as draft:
                draft.write_text(text, encoding="utf-8")
        return str(file)
