from chainlab.studies.inversion import config as inversion_study

INVERSION = CONFIG.inversion


rule compile_inversion:
    """Compile the kernels once, ahead of the jobs that use them."""
    input:
        marker=MARKER,
    output:
        done="results/runs/inversion/_compiled",
    log:
        "results/logs/inversion/_compile.log",
    priority: 50
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=600, minutes=2),
    params:
        job=job("inversion/compile.py"),
    script:
        "../scripts/inversion/compile.py"


rule measure_inversion:
    """Fit one method to one graph and compare its transitions with the observed ones."""
    input:
        graph=data_file("graph"),
        kernels=rules.compile_inversion.output,
        marker=MARKER,
    output:
        metrics="results/runs/inversion/{dataset}/{method}/seed{seed}.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/seed{seed}.log",
    group:
        "inversion"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 1 + mb / 20),
    params:
        job=job(
            "inversion/measure.py",
            lambda w: inversion_study.measure_settings(INVERSION, w.dataset, w.method),
        ),
    script:
        "../scripts/inversion/measure.py"


rule rank_inversion:
    """Invert one graph, and keep its scores, transitions and diagnosis."""
    input:
        graph=data_file("graph"),
        kernels=rules.compile_inversion.output,
        marker=MARKER,
    output:
        scores="results/runs/inversion/{dataset}/scores.parquet",
        transitions="results/runs/inversion/{dataset}/transitions.parquet",
        diagnosis="results/runs/inversion/{dataset}/diagnosis.parquet",
    log:
        "results/logs/inversion/{dataset}/rank.log",
    priority: 10
    group:
        "inversion"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 1 + mb / 20),
    params:
        job=job("inversion/rank.py", lambda w: inversion_study.fit_settings(INVERSION, w.dataset)),
    script:
        "../scripts/inversion/rank.py"


rule converge_inversion:
    """Trace each solver's errors on one graph."""
    input:
        graph=data_file("graph"),
        kernels=rules.compile_inversion.output,
        marker=MARKER,
    output:
        trace="results/runs/inversion/{dataset}/convergence.parquet",
    log:
        "results/logs/inversion/{dataset}/convergence.log",
    group:
        "inversion"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 2 + mb / 2),
    params:
        job=job(
            "inversion/converge.py",
            lambda w: inversion_study.convergence_settings(INVERSION, w.dataset),
        ),
    script:
        "../scripts/inversion/converge.py"


rule summarise_inversion:
    """Gather the runs into the study's tables."""
    input:
        metrics=expand(
            rules.measure_inversion.output.metrics,
            dataset=INVERSION.datasets,
            method=inversion_study.methods_run(INVERSION),
            seed=INVERSION.seeds,
        ),
        scores=expand(rules.rank_inversion.output.scores, dataset=INVERSION.datasets),
        diagnoses=expand(rules.rank_inversion.output.diagnosis, dataset=INVERSION.datasets),
        traces=expand(
            rules.converge_inversion.output.trace,
            dataset=INVERSION.datasets if INVERSION.convergence.solvers else [],
        ),
        marker=MARKER,
    output:
        [exhibit["summary"] for exhibit in plan.exhibits("inversion")],
    log:
        "results/logs/inversion/_summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job("inversion/summarise.py", lambda w: inversion_study.summary_settings(CONFIG)),
    script:
        "../scripts/inversion/summarise.py"
