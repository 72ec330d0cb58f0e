rule download:
    """Fetch every data set that has an address, so that later jobs need no network."""
    input:
        [receipt(folder) for folder in plan.downloads()],


rule fetch:
    """Fetch, check and unpack one download."""
    input:
        marker=MARKER,
    output:
        receipt=receipt("{folder}"),
    log:
        "results/logs/data/fetch/{folder}.log",
    priority: 50
    retries: 0
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(download_settings),
    script:
        "../scripts/data/download.py"


# After a checkpoint, Snakemake decides anew which jobs must run. So an edit to a reader reruns no
# computation unless the bytes of the prepared data change. It also forms groups anew, and submits
# again those that are running, so no rule has a `group`.
checkpoint prepare:
    """Generate or read one data set."""
    input:
        receipt=dataset_receipt,
        marker=MARKER,
    output:
        data="results/data/{kind}/{dataset}/{digest}/data",
        description="results/data/{kind}/{dataset}/{digest}/description.json",
    log:
        "results/logs/data/{kind}/{dataset}/{digest}.log",
    wildcard_constraints:
        kind="scores|trails|graph",
    priority: 40
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda w, _: 600 + min(20 * dataset_megabytes(w), 6000),
            minutes=lambda w, _: dataset_megabytes(w) / 300,
        ),
    params:
        job=job(
            lambda w: plan.data(w).recipe,
            code=lambda w: [plan.reader(plan.data(w))],
            files=lambda w: plan.files(plan.data(w)),
        ),
    script:
        "../scripts/data/prepare.py"


# Deciding anew is slow, and needless for data that has no earlier bytes.
rules.prepare.rule.is_checkpoint = plan.prepares_again()


rule clean:
    """Remove the runs and prepared data sets that the config does not use."""
    log:
        "results/logs/clean.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: {"prefix": plan.prefix, "in_use": plan.in_use()}),
    script:
        "../scripts/data/clean.py"
