rule tabulate_topk:
    """Write the top-k study's tables, and the numbers behind its figures."""
    input:
        summaries=[exhibit["summary"] for exhibit in shown.exhibits("topk")],
        marker=MARKER,
        listing=shown.listing("topk"),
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
        listing=shown.listing("lamp"),
    output:
        table_files("lamp"),
    log:
        "results/logs/report/tabulate_lamp.log",
    localrule: True
    params:
        job=job(tabulating("lamp")),


use rule tabulate_topk as tabulate_inversion with:
    input:
        summaries=[exhibit["summary"] for exhibit in shown.exhibits("inversion")],
        marker=MARKER,
        listing=shown.listing("inversion"),
    output:
        table_files("inversion"),
    log:
        "results/logs/report/tabulate_inversion.log",
    localrule: True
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
        MODEL_FILES,


rule inversion:
    """The study's figures and tables."""
    input:
        published("inversion"),


rule write_page:
    """Put the claims, figures and tables on one page, and record what made it."""
    input:
        claims=rules.judge_claims.output.summary,
        exhibits=published(*plan.active),
        summaries=[exhibit["summary"] for s in plan.active for exhibit in shown.exhibits(s)],
        descriptions=contents.descriptions(plan),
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
        job=job(lambda w: contents.contents(plan, shown), code=contents.introductions(plan)),
    script:
        "../scripts/report/page.py"


rule report:
    """The report, and every figure and table in it."""
    input:
        rules.write_page.output,
        MODEL_FILES,
        rules.judge_claims.output,
        rules.sweeps.input,
        published(*plan.active),
