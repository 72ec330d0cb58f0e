rule draw_topk:
    """Draw the top-k study's figures."""
    input:
        summaries=[figure["summary"] for figure in figures_of("topk")],
        marker=MARKER,
        listing=shown.listing("topk"),
    output:
        figure_files("topk"),
    log:
        "results/logs/report/draw_topk.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    threads: 4
    params:
        job=job(shown.drawing("topk"), code=["chainlab.studies.topk.figures"]),
    script:
        "../scripts/report/figures.py"


use rule draw_topk as draw_lamp with:
    input:
        summaries=[figure["summary"] for figure in figures_of("lamp")],
        marker=MARKER,
        listing=shown.listing("lamp"),
    output:
        figure_files("lamp"),
    log:
        "results/logs/report/draw_lamp.log",
    localrule: True
    params:
        job=job(shown.drawing("lamp"), code=["chainlab.studies.lamp.figures"]),


use rule draw_topk as draw_inversion with:
    input:
        summaries=[figure["summary"] for figure in figures_of("inversion")],
        marker=MARKER,
        listing=shown.listing("inversion"),
    output:
        figure_files("inversion"),
    log:
        "results/logs/report/draw_inversion.log",
    localrule: True
    params:
        job=job(shown.drawing("inversion"), code=["chainlab.studies.inversion.figures"]),


rule judge_claims:
    """Judge each claim of the sources by this run's tables."""
    input:
        summaries=[p for study in plan.active for p in shown.evidence(study)["tables"].values()],
        marker=MARKER,
    output:
        table=report("results/claims.csv", category="claims"),
        summary="results/summaries/claims.parquet",
    log:
        "results/logs/report/claims.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(
            {
                "studies": [
                    (s, shown.evidence(s)) for s in plan.active if shown.evidence(s)["tables"]
                ]
            },
            code=[f"chainlab.studies.{study}.claims" for study in plan.active],
        ),
    script:
        "../scripts/report/claims.py"
