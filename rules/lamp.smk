from chainlab.studies.lamp import runs as lamp_runs

USES_GPU = plan.setups["lamp"].settings.lstm.device == "gpu"
if USES_GPU and plan.uses_conda and any(r.rule == "train_lstm_lamp" for r in plan.runs["lamp"]):
    sys.exit(lamp_runs.NO_GPU_UNDER_CONDA)

MODEL_FILE = "results/models/{dataset}/{method}.model"
SAVED_MODELS = {(r.dataset, r.method): r for r in plan.runs["lamp"] if r.settings.get("save")}
MODEL_FILES = [MODEL_FILE.format(dataset=dataset, method=key) for dataset, key in SAVED_MODELS]


ruleorder: train_lstm_lamp > fit_lamp


rule fit_lamp:
    """Fit one model, at some orders, on one fold of one data set, and measure it."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        measures="results/runs/lamp/{dataset}/{method}/{digest}/measures.parquet",
        timings="results/runs/lamp/{dataset}/{method}/{digest}/timings.parquet",
        models="results/runs/lamp/{dataset}/{method}/{digest}/models.parquet",
    log:
        "results/logs/lamp/{dataset}/{method}/{digest}.fit.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lamp_runs.memory, minutes=lambda _, mb: 0.5 + mb / 6, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/lamp/fit.py"


rule train_lstm_lamp:
    """Train one LSTM on one fold of one data set, and measure it."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        measures="results/runs/lamp/{dataset}/{method}/{digest}/measures.parquet",
        timings="results/runs/lamp/{dataset}/{method}/{digest}/timings.parquet",
        models="results/runs/lamp/{dataset}/{method}/{digest}/models.parquet",
    log:
        "results/logs/lamp/{dataset}/{method}/{digest}.train.log",
    wildcard_constraints:
        method=lamp_runs.LSTMS,
    priority: 20
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lambda _, mb: 1200 + 40 * mb, minutes=lamp_runs.lstm_minutes, parts=runs_of),
        **({"gpu": 1} if USES_GPU else {}),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/lamp/fit.py"


rule check_theory_lamp:
    """Check the slides' theorems on a small planted LAMP."""
    input:
        marker=MARKER,
    output:
        steady_state="results/runs/lamp/{dataset}/{method}/{digest}/steady_state.parquet",
        exponents="results/runs/lamp/{dataset}/{method}/{digest}/exponents.parquet",
        mixing="results/runs/lamp/{dataset}/{method}/{digest}/mixing.parquet",
        expressivity="results/runs/lamp/{dataset}/{method}/{digest}/expressivity.parquet",
    log:
        "results/logs/lamp/{dataset}/{method}/{digest}.check.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=1000, minutes=2, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/lamp/theory.py"


rule summarise_lamp:
    """Gather the models' measures into tables."""
    input:
        unpack(lambda w: results_of(plan.runs["lamp"])),
        marker=MARKER,
        listing=shown.listing("lamp"),
    output:
        tables=shown.summaries("lamp"),
    log:
        "results/logs/lamp/summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: shown.gathering("lamp")),
    script:
        "../scripts/lamp/summarise.py"


rule save_model_lamp:
    """Put a model of the user's own data where `chainlab predict` can load it."""
    input:
        unpack(lambda w: results_of([SAVED_MODELS[w.dataset, w.method]])),
        marker=MARKER,
    output:
        model=MODEL_FILE,
    log:
        "results/logs/lamp/{dataset}/{method}/save.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: {"run": SAVED_MODELS[w.dataset, w.method].id}),
    script:
        "../scripts/lamp/save.py"
