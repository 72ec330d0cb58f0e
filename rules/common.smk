import sys
from collections import defaultdict

from chainlab.errors import InputError
from chainlab.studies.migration import upgrade
from chainlab.studies.registry import STUDIES
from chainlab.workflow import contents, launch, progress, provenance
from chainlab.workflow.plan import Plan
from chainlab.workflow.presentation import Presentation
from chainlab.workflow.resources import needs

request = launch.Request.received()
if request.progress and workflow.is_main_process:
    progress.show(logger, workflow.output_settings.dryrun)
try:
    plan = Plan(workflow, config, STUDIES, upgrade)
except InputError as error:
    sys.exit(f"Error in the config:\n{error}")
shown = Presentation(plan)
MARKER = plan.marker
job = plan.job
if workflow.is_main_process:
    provenance.note_launch(request.command or ["snakemake", *sys.argv[1:]])


envvars:
    launch.SNAPSHOT,


wildcard_constraints:
    dataset="[^/]+",
    method="[^/]+",
    digest="[0-9a-f]+",


onstart:
    from chainlab.workflow.schedulers import runs

    runs.begin()
    launch.calm(workflow.scheduler)


onsuccess:
    progress.conclude(Path("results"), plan.config.resolved(), plan.gaps)


onerror:
    progress.conclude(Path("results"), plan.config.resolved(), plan.gaps, failed=True)


def runs_of(wildcards):
    """The runs that a job computes, one after another."""
    return plan.batch(wildcards).runs


def data_of(wildcards):
    """The prepared data sets that a job's runs read."""
    return [f"{data.folder}/data" for data in plan.batch(wildcards).data]


def results_of(runs):
    """The outputs of the jobs that compute `runs`, by name."""
    files = defaultdict(list)
    for batch in plan.batches(runs):
        for name, pattern in getattr(rules, batch.runs[0].rule).output.items():
            files[name] += expand(pattern, **batch.wildcards)
    return dict(files)


def receipt(folder):
    return f"downloads/{folder}/receipt.json"


def download_settings(wildcards):
    entries = [plan.catalogue[name] for name in plan.downloads()[wildcards.folder]]
    source = max(entries, key=lambda entry: bool(entry.checksum))
    return {
        "source": source.model_dump(include={"url", "checksum", "checksum_of"}),
        "terms": sorted({f"Terms of {source.urls[0]}: {e.terms}" for e in entries if e.terms}),
    }


def dataset_receipt(wildcards):
    folder = plan.data(wildcards).download
    return [receipt(folder)] if folder else []


def dataset_megabytes(wildcards):
    """The size of the files behind a data set, from which its reader's needs follow."""
    folders = [plan.prefix / Path(name).parent for name in dataset_receipt(wildcards)]
    paths = plan.files(plan.data(wildcards)) + folders
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    return sum(file.stat().st_size for file in files) / 1e6


def figures_of(study):
    return [exhibit for exhibit in shown.exhibits(study) if exhibit["draw"]]


def captioned(exhibit, suffix):
    """An exhibit's file, marked for `snakemake --report`."""
    return report(
        f"{exhibit['stem']}.{suffix}",
        caption=shown.caption_file(exhibit),
        category=exhibit["study"],
        labels={"title": exhibit["title"], "source": exhibit["source"], "data": exhibit["data"]},
    )


def figure_files(study):
    """A study's figures, in each format of the config and in the two that the page holds."""
    return [
        captioned(figure, "png") if file == f"{figure['stem']}.png" else file
        for figure in figures_of(study)
        for file in figure["files"].values()
    ]


def narrowed(exhibits, *keys):
    return {"exhibits": [{key: exhibit[key] for key in keys} for exhibit in exhibits]}


def table_files(study):
    files = [f"{figure['stem']}.csv" for figure in figures_of(study)]
    for table in shown.exhibits(study):
        if not table["draw"]:
            files += [captioned(table, "csv"), f"{table['stem']}.md", f"{table['stem']}.tex"]
    return files


def published(*studies):
    return [str(file) for study in studies for file in figure_files(study) + table_files(study)]


def tabulating(study):
    return narrowed(shown.exhibits(study), "summary", "stem", "draw", "origins")
