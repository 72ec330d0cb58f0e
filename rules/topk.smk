from chainlab.studies.topk import runs as topk_runs

TOPK = plan.setups["topk"]
FIRST_SAMPLE = next((run.id for run in plan.runs["topk"] if run.rule == "sample_topk"), None)


rule solve_topk:
    """Prove the most probable top k of some data sets."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        optima="results/runs/topk/{dataset}/{method}/{digest}/optima.parquet",
    log:
        "results/logs/topk/{dataset}/{method}/{digest}.solve.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 800 + 40 * mb,
            minutes=lambda run, _: 0.1 + run.settings["time_limit"] / 60,
            parts=runs_of,
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/topk/solve.py"


rule rank_topk:
    """Find one data set's rank intervals, best sequences, best set and rank probabilities."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        intervals="results/runs/topk/{dataset}/{method}/{digest}/intervals.parquet",
        sequences="results/runs/topk/{dataset}/{method}/{digest}/sequences.parquet",
        members="results/runs/topk/{dataset}/{method}/{digest}/members.parquet",
        ranks="results/runs/topk/{dataset}/{method}/{digest}/ranks.parquet",
    log:
        "results/logs/topk/{dataset}/{method}/{digest}.rank.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 2000 + 40 * mb,
            minutes=lambda run, mb: 2 + mb + run.settings["time_limit"] / 30,
            parts=runs_of,
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/topk/rank.py"


rule sample_topk:
    """Run one sampler's chains, under one estimator and seed, on some data sets."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        traces="results/runs/topk/{dataset}/{method}/{digest}/traces.parquet",
        timings="results/runs/topk/{dataset}/{method}/{digest}/timings.parquet",
    log:
        "results/logs/topk/{dataset}/{method}/{digest}.sample.log",
    # One job goes ahead, beside other studies' jobs, so that two do not compile the same kernels.
    priority: lambda w: 30 if FIRST_SAMPLE in [run.id for run in runs_of(w)] else 10
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=topk_runs.memory, minutes=topk_runs.minutes, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/topk/sample.py"


rule time_proposals_topk:
    """Time one kind of proposal as n and k grow."""
    input:
        marker=MARKER,
    output:
        growth="results/runs/topk/{dataset}/{method}/{digest}/growth.parquet",
    log:
        "results/logs/topk/{dataset}/{method}/{digest}.time.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=800, minutes=1, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/topk/growth.py"


rule measure_distance_topk:
    """Measure how far one sampler's visits are from Pr, on a small case."""
    input:
        marker=MARKER,
    output:
        distance="results/runs/topk/{dataset}/{method}/{digest}/distance.parquet",
    log:
        "results/logs/topk/{dataset}/{method}/{digest}.measure.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=800, minutes=1, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/topk/distance.py"


rule summarise_topk:
    """Gather the runs into the tables behind the figures and the claims."""
    input:
        unpack(lambda w: results_of(plan.runs["topk"])),
        generated=[f"{TOPK.data(name).folder}/data" for name in topk_runs.generated(TOPK)],
        marker=MARKER,
        listing=shown.listing("topk"),
    output:
        shown.summaries("topk"),
    log:
        "results/logs/topk/summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: shown.gathering("topk")),
    script:
        "../scripts/topk/summarise.py"
