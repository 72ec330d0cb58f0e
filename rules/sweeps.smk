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
        job=job(lambda w: shown.sweep_table(w.sweep), code=lambda w: [shown.summaries_module(w.sweep)]),
    script:
        "../scripts/sweeps/table.py"


rule sweeps:
    """Every sweep's table and figure."""
    input:
        expand(rules.tabulate_sweep.output.table, sweep=plan.config.sweeps),
