from chainlab.studies.topk import config as topk_jobs

TOPK = CONFIG.topk
TOPK_OPTIMA = expand("results/runs/topk/optima/{dataset}.json", dataset=TOPK.datasets)
TOPK_SUMMARIES = [
    "figure2-swap",
    "figure3-resample",
    "figure4-samplers",
    "figure5-convergence",
    "share-of-optimum",
    "reported-and-worth",
    "samplers",
    "wins",
    "runs",
    "table3-step-timing",
]


rule compile_topk:
    """Compile the kernels once."""
    input:
        marker=MARKER,
    output:
        done="results/runs/topk/compiled",
    log:
        "results/logs/topk/compile.log",
    priority: 50
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=1000, minutes=3),
    params:
        job=job("topk/compile.py"),
    script:
        "../scripts/topk/compile.py"


rule solve_topk:
    """Prove one data set's most probable top k."""
    input:
        scores=data_file("scores"),
        kernels=rules.compile_topk.output,
        marker=MARKER,
    output:
        optimum="results/runs/topk/optima/{dataset}.json",
    log:
        "results/logs/topk/solve/{dataset}.log",
    group:
        "topk"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 800 + 40 * mb, minutes=1 + TOPK.time_limit / 60),
    params:
        job=job(
            "topk/solve.py",
            lambda w: topk_jobs.query(TOPK, w.dataset) | {"time_limit": TOPK.time_limit},
        ),
    script:
        "../scripts/topk/solve.py"


rule rank_topk:
    """Find one data set's best sequences, best set and rank probabilities."""
    input:
        scores=data_file("scores"),
        kernels=rules.compile_topk.output,
        marker=MARKER,
    output:
        sequences="results/summaries/topk/sequences-{dataset}.parquet",
        members="results/summaries/topk/set-{dataset}.parquet",
        ranks="results/summaries/topk/ranks-{dataset}.parquet",
    log:
        "results/logs/topk/rank/{dataset}.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 1500 + 40 * mb, minutes=2 + TOPK.time_limit / 30),
    params:
        job=job(
            "topk/rank.py",
            lambda w: topk_jobs.query(TOPK, w.dataset)
            | TOPK.ranking.model_dump(exclude={"generated"})
            | {"time_limit": TOPK.time_limit},
        ),
    script:
        "../scripts/topk/rank.py"


rule sample_topk:
    """Run one sampler's chains on one data set."""
    input:
        scores=data_file("scores"),
        kernels=rules.compile_topk.output,
        marker=MARKER,
    output:
        trace="results/runs/topk/{estimator}/{dataset}/{method}/seed{seed}.trace.json",
        timing="results/runs/topk/{estimator}/{dataset}/{method}/seed{seed}.timing.json",
    log:
        "results/logs/topk/{estimator}/{dataset}/{method}/seed{seed}.log",
    wildcard_constraints:
        estimator="exact|equation3|equation5",
        method="[^/]+",
    group:
        "topk"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 700 + 60 * mb + TOPK.chains * TOPK.steps / 1e4,
            minutes=lambda w, _: 1
            + TOPK.chains * TOPK.steps / (1e6 if CONFIG.datasets[w.dataset].generator else 2e5),
        ),
    params:
        job=job(
            "topk/sample.py",
            lambda w: topk_jobs.sampler_settings(TOPK, w.estimator, w.dataset, w.method),
            files=lambda w: [own.path for n, own in TOPK.own_samplers.items() if n == w.method],
        ),
    script:
        "../scripts/topk/sample.py"


rule time_proposals_topk:
    """Time each kind of proposal as n and k grow."""
    input:
        kernels=rules.compile_topk.output,
        marker=MARKER,
    output:
        table="results/summaries/topk/table2-growth-timing.parquet",
    log:
        "results/logs/topk/growth.log",
    group:
        "topk"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=800, minutes=2),
    params:
        job=job("topk/growth.py", TOPK.growth),
    script:
        "../scripts/topk/growth.py"


rule measure_distance_topk:
    """Measure how far each sampler's visits are from Pr, on a small case."""
    input:
        kernels=rules.compile_topk.output,
        marker=MARKER,
    output:
        table="results/summaries/topk/distance-from-pr.parquet",
    log:
        "results/logs/topk/distance.log",
    group:
        "topk"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=800, minutes=2),
    params:
        job=job("topk/distance.py", topk_jobs.SMALL_CASE | TOPK.distance.model_dump()),
    script:
        "../scripts/topk/distance.py"


rule describe_topk:
    """Gather the optima, and describe the generated data sets."""
    input:
        optima=TOPK_OPTIMA,
        generated=[data_file("scores", name) for name in topk_jobs.generated(CONFIG)],
        marker=MARKER,
    output:
        optima="results/summaries/topk/optima.parquet",
        distributions="results/summaries/topk/table1-distributions.parquet",
    log:
        "results/logs/topk/describe.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(
            "topk/describe.py",
            {"datasets": TOPK.datasets, "generated": list(topk_jobs.generated(CONFIG).items())},
        ),
    script:
        "../scripts/topk/describe.py"


rule summarise_topk:
    """Turn the samplers' traces into the tables behind the figures and the claims."""
    input:
        traces=topk_jobs.run_files(TOPK, "trace.json"),
        timings=topk_jobs.run_files(TOPK, "timing.json"),
        optima=TOPK_OPTIMA,
        marker=MARKER,
    output:
        expand("results/summaries/topk/{name}.parquet", name=TOPK_SUMMARIES),
    log:
        "results/logs/topk/summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job("topk/summarise.py", topk_jobs.summary_settings(CONFIG)),
    script:
        "../scripts/topk/summarise.py"
