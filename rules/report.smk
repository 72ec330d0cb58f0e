rule draw_topk:
    """Draw the top-k study's figures."""
    input:
        summaries=[figure["summary"] for figure in figures_of("topk")],
        marker=MARKER,
    output:
        figure_files("topk"),
    log:
        "results/logs/report/draw_topk.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(drawing("topk"), code=["chainlab.studies.topk.figures"]),
    script:
        "../scripts/report/figures.py"


use rule draw_topk as draw_lamp with:
    input:
        summaries=[figure["summary"] for figure in figures_of("lamp")],
        marker=MARKER,
    output:
        figure_files("lamp"),
    log:
        "results/logs/report/draw_lamp.log",
    params:
        job=job(drawing("lamp"), code=["chainlab.studies.lamp.figures"]),


use rule draw_topk as draw_inversion with:
    input:
        summaries=[figure["summary"] for figure in figures_of("inversion")],
        marker=MARKER,
    output:
        figure_files("inversion"),
    log:
        "results/logs/report/draw_inversion.log",
    params:
        job=job(drawing("inversion"), code=["chainlab.studies.inversion.figures"]),


rule tabulate_topk:
    """Write the top-k study's tables, and the numbers behind its figures."""
    input:
        summaries=[exhibit["summary"] for exhibit in shown.exhibits("topk")],
        marker=MARKER,
    output:
        table_files("topk"),
    log:
        "results/logs/report/tabulate_topk.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(tabulating("topk")),
    script:
        "../scripts/report/tables.py"


use rule tabulate_topk as tabulate_lamp with:
    input:
        summaries=[exhibit["summary"] for exhibit in shown.exhibits("lamp")],
        marker=MARKER,
    output:
        table_files("lamp"),
    log:
        "results/logs/report/tabulate_lamp.log",
    params:
        job=job(tabulating("lamp")),


use rule tabulate_topk as tabulate_inversion with:
    input:
        summaries=[exhibit["summary"] for exhibit in shown.exhibits("inversion")],
        marker=MARKER,
    output:
        table_files("inversion"),
    log:
        "results/logs/report/tabulate_inversion.log",
    params:
        job=job(tabulating("inversion")),


rule topk:
    """The study's figures and tables."""
    input:
        published("topk"),


rule lamp:
    """The study's figures and tables."""
    input:
        published("lamp"),


rule inversion:
    """The study's figures and tables."""
    input:
        published("inversion"),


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
            {"studies": [(s, shown.evidence(s)) for s in plan.active if shown.evidence(s)["tables"]]},
            code=[f"chainlab.studies.{study}.claims" for study in plan.active],
        ),
    script:
        "../scripts/report/claims.py"


rule write_page:
    """Put the claims, figures and tables on one page, and record what made it."""
    input:
        claims=rules.judge_claims.output.summary,
        exhibits=published(*plan.active),
        summaries=[exhibit["summary"] for s in plan.active for exhibit in shown.exhibits(s)],
        descriptions=[f"{data.folder}/description.json" for data in shown.data()],
        sweeps=rules.sweeps.input,
        marker=MARKER,
    output:
        page="results/report.html",
        config="results/config.yaml",
        provenance="results/provenance.yaml",
    log:
        "results/logs/report/page.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(page_settings),
    script:
        "../scripts/report/page.py"


rule report:
    """The report, and every figure and table in it."""
    input:
        rules.write_page.output,
        rules.judge_claims.output,
        rules.sweeps.input,
        published(*plan.active),
