import sys

from chainlab.errors import InputError
from chainlab.workflow.config import STUDIES
from chainlab.workflow.plan import Plan, needs

try:
    plan = Plan(config, str(workflow.basedir))
except InputError as error:
    sys.exit(f"Error in the config:\n{error}")
plan.prepare_environment()

CONFIG = plan.config
MARKER = plan.marker
job = plan.job


wildcard_constraints:
    dataset="[^/]+",
    kind="scores|trails|graph",
    seed=r"\d+",


onstart:
    from chainlab.workflow import provenance

    provenance.record(CONFIG, plan.root)


def data_file(kind, dataset="{dataset}"):
    return f"results/data/{kind}/{dataset}.parquet"


def receipt(folder):
    return f"downloads/{folder}/receipt.json"


def download_settings(wildcards):
    entries = {name: CONFIG.datasets[name] for name in plan.downloads()[wildcards.folder]}
    source = max(entries.values(), key=lambda entry: bool(entry.checksum))
    return {
        "source": source.model_dump(include={"url", "checksum", "checksum_of"}),
        "terms": sorted({f"Terms of {source.url}: {e.terms}" for e in entries.values() if e.terms}),
    }


def dataset_receipt(wildcards):
    folder = CONFIG.datasets[wildcards.dataset].download
    return [receipt(folder)] if folder else []


def dataset_megabytes(wildcards):
    """The size of the files behind a data set, from which its reader's needs follow."""
    entry = CONFIG.datasets[wildcards.dataset]
    paths = entry.files(wildcards.kind) + [Path(r).parent for r in dataset_receipt(wildcards)]
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    return sum(file.stat().st_size for file in files) / 1e6


def figures_of(study):
    return [exhibit for exhibit in plan.exhibits(study) if exhibit["draw"]]


def narrowed(exhibits, *keys):
    return {"exhibits": [{key: exhibit[key] for key in keys} for exhibit in exhibits]}


def captioned(exhibit, suffix):
    """An exhibit's file, marked for `snakemake --report`."""
    return report(
        f"{exhibit['stem']}.{suffix}",
        caption=plan.caption_file(exhibit),
        category=exhibit["study"],
        labels={"title": exhibit["title"], "source": exhibit["source"], "data": exhibit["data"]},
    )


def figure_files(study):
    return [file for e in figures_of(study) for file in (captioned(e, "png"), f"{e['stem']}.pdf")]


def table_files(study):
    files = [f"{figure['stem']}.csv" for figure in figures_of(study)]
    for table in plan.exhibits(study):
        if not table["draw"]:
            files += [captioned(table, "csv"), f"{table['stem']}.md", f"{table['stem']}.tex"]
    return files


def published(*studies):
    return [str(file) for study in studies for file in figure_files(study) + table_files(study)]


def page_settings(wildcards):
    return {
        "exhibits": [exhibit for study in plan.studies for exhibit in plan.exhibits(study)],
        "datasets": [
            {"name": name, "origin": origin, "terms": CONFIG.datasets[name].terms}
            for name, origin in plan.origins(plan.datasets()).items()
        ],
    }
