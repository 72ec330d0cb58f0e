rule tabulate_sweep:
    """Gather one sweep's runs into a tidy table."""
    input:
        unpack(lambda w: results_of(shown.sweep_runs(w.sweep))),
        marker=MARKER,
    output:
        table="results/sweeps/{sweep}/table.csv",
        summary="results/summaries/sweeps/{sweep}.parquet",
    log:
        "results/logs/sweeps/{sweep}/table.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(
            lambda w: shown.sweep_table(w.sweep), code=lambda w: [shown.summaries_module(w.sweep)]
        ),
    script:
        "../scripts/sweeps/table.py"


rule draw_sweep:
    """Draw one sweep's measure against its first varied setting."""
    input:
        summary=rules.tabulate_sweep.output.summary,
        marker=MARKER,
    output:
        **shown.figure_files("results/sweeps/{sweep}/figure"),
    log:
        "results/logs/sweeps/{sweep}/figure.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: shown.sweep_drawing(w.sweep)),
    script:
        "../scripts/sweeps/figure.py"


rule sweeps:
    """Every sweep's table and figure."""
    input:
        expand(rules.tabulate_sweep.output.table, sweep=plan.config.sweeps),
        expand(rules.draw_sweep.output, sweep=plan.config.sweeps),
