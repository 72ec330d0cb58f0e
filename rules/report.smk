for study in STUDIES:

    rule:
        name:
            study
        input:
            published(study),

    if figures_of(study):

        rule:
            name:
                f"draw_{study}"
            input:
                summaries=[figure["summary"] for figure in figures_of(study)],
                marker=MARKER,
            output:
                figure_files(study),
            log:
                f"results/logs/report/draw_{study}.log",
            localrule: True
            conda:
                "../envs/chainlab.yaml"
            params:
                job=job(
                    "report/figures.py",
                    narrowed(
                        figures_of(study), *"study draw summary stem title data origins".split()
                    ),
                ),
            script:
                "../scripts/report/figures.py"

    if study in plan.studies:

        rule:
            name:
                f"tabulate_{study}"
            input:
                summaries=[exhibit["summary"] for exhibit in plan.exhibits(study)],
                marker=MARKER,
            output:
                table_files(study),
            log:
                f"results/logs/report/tabulate_{study}.log",
            localrule: True
            conda:
                "../envs/chainlab.yaml"
            params:
                job=job(
                    "report/tables.py",
                    narrowed(plan.exhibits(study), "summary", "stem", "draw", "origins")
                    | {"study": study},
                ),
            script:
                "../scripts/report/tables.py"


rule judge_claims:
    """Judge each claim of the sources by this run's tables."""
    input:
        summaries=[p for study in plan.studies for p in plan.evidence(study)["tables"].values()],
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
        job=job("report/claims.py", {"studies": [(s, plan.evidence(s)) for s in plan.studies]}),
    script:
        "../scripts/report/claims.py"


rule write_page:
    """Put the claims, figures and tables on one page."""
    input:
        claims=rules.judge_claims.output.summary,
        exhibits=published(*plan.studies),
        summaries=[exhibit["summary"] for s in plan.studies for exhibit in plan.exhibits(s)],
        marker=MARKER,
    output:
        page="results/report.html",
    log:
        "results/logs/report/page.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job("report/page.py", page_settings),
    script:
        "../scripts/report/page.py"


rule report:
    """The report, and every figure and table in it."""
    input:
        rules.write_page.output,
        rules.judge_claims.output,
        published(*plan.studies),
