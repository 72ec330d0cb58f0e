from chainlab.studies.lamp import config as lamp_study


rule compile_lamp:
    """Compile the sequence models' kernels once."""
    input:
        marker=MARKER,
    output:
        done="results/runs/lamp/compiled.txt",
    log:
        "results/logs/lamp/compile.log",
    priority: 50
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=600, minutes=2),
    params:
        job=job("lamp/compile.py"),
    script:
        "../scripts/lamp/compile.py"


rule fit_lamp:
    """Fit one model on one fold of one data set, and measure it."""
    input:
        trails=data_file("trails"),
        kernels=rules.compile_lamp.output,
        marker=MARKER,
    output:
        measures=f"results/runs/lamp/{lamp_study.RUN}.json",
        timing=f"results/runs/lamp/{lamp_study.RUN}.timing.json",
    log:
        f"results/logs/lamp/{lamp_study.RUN}.log",
    wildcard_constraints:
        model="(?!lstm)[a-z_]+",
    group:
        "lamp"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=lamp_study.memory, minutes=lambda w, mb: 2 + mb / 6),
    params:
        job=job("lamp/fit.py", lambda w: lamp_study.fit_settings(CONFIG.lamp, w)),
    script:
        "../scripts/lamp/fit.py"


rule train_lstm_lamp:
    """Train one LSTM on one fold of one data set, and measure it."""
    input:
        trails=data_file("trails"),
        marker=MARKER,
    output:
        measures=f"results/runs/lamp/{lamp_study.RUN}.json",
        timing=f"results/runs/lamp/{lamp_study.RUN}.timing.json",
    log:
        f"results/logs/lamp/{lamp_study.RUN}.log",
    wildcard_constraints:
        model="lstm[a-z_]+",
    priority: 10
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda w, mb: 1200 + 40 * mb,
            minutes=lambda w, mb: lamp_study.lstm_minutes(CONFIG.lamp, w, mb),
        ),
        **({"gpu": 1} if CONFIG.lamp.lstm.device == "gpu" else {}),
    params:
        job=job("lamp/fit.py", lambda w: lamp_study.fit_settings(CONFIG.lamp, w)),
    script:
        "../scripts/lamp/fit.py"


rule summarise_lamp:
    """Gather the models' measures into tables."""
    input:
        measures=lamp_study.run_files(CONFIG, "json"),
        timings=lamp_study.run_files(CONFIG, "timing.json"),
        marker=MARKER,
    output:
        **{name: f"results/summaries/lamp/{name}.parquet" for name in lamp_study.SUMMARIES},
    log:
        "results/logs/lamp/summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job("lamp/summarise.py", lambda w: {"runs": lamp_study.runs(CONFIG)}),
    script:
        "../scripts/lamp/summarise.py"


rule check_theory_lamp:
    """Check the slides' theorems on a small planted LAMP."""
    input:
        marker=MARKER,
    output:
        **{name: f"results/summaries/lamp/{name}.parquet" for name in lamp_study.THEORY},
    log:
        "results/logs/lamp/theory.log",
    group:
        "lamp"
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=1000, minutes=3),
    params:
        job=job("lamp/theory.py", CONFIG.lamp.theory),
    script:
        "../scripts/lamp/theory.py"
