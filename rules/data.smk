rule download:
    """Fetch every data set that has an address, so that later jobs need no network."""
    input:
        [receipt(folder) for folder in plan.downloads()],


rule fetch:
    """Fetch, check and unpack one address."""
    input:
        marker=MARKER,
    output:
        receipt=receipt("{folder}"),
    log:
        "results/logs/data/fetch/{folder}.log",
    retries: 0
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job("data/download.py", download_settings),
    script:
        "../scripts/data/download.py"


rule prepare:
    """Generate or read one data set."""
    input:
        receipt=dataset_receipt,
        marker=MARKER,
    output:
        data=data_file("{kind}"),
    log:
        "results/logs/data/{kind}/{dataset}.log",
    group:
        "data"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda w, _: 600 + min(20 * dataset_megabytes(w), 6000),
            minutes=lambda w, _: 1 + dataset_megabytes(w) / 300,
        ),
    params:
        job=job(
            "data/prepare.py",
            lambda w: CONFIG.datasets[w.dataset].recipe(w.kind),
            files=lambda w: CONFIG.datasets[w.dataset].files(w.kind),
        ),
    script:
        "../scripts/data/prepare.py"
