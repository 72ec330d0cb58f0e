"""One real run of the quick preset: what it writes, and what each change would then rerun."""

import contextlib
import os
import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml
from driver import CHECKOUT, edited, git

pytestmark = pytest.mark.xdist_group("quick")

QUICK = ["quick"]
STUDIES = ["topk", "lamp", "inversion"]
REPORT = {"judge_claims": 1, "write_page": 1}


@pytest.fixture
def project(quick_run):
    yield quick_run
    quick_run.configure({})


@pytest.fixture
def package(quick_run):
    return quick_run.code / "src/chainlab"


def gathering(*studies):
    steps = ("summarise", "draw", "tabulate")
    return {f"{step}_{study}": 1 for step in steps for study in studies} | REPORT


@contextlib.contextmanager
def all_edited(files, *change):
    with contextlib.ExitStack() as edits:
        for file in files:
            edits.enter_context(edited(file, *change))
        yield


@pytest.mark.parametrize("study", STUDIES)
def test_every_figure_and_table_comes_in_every_form(project, study):
    page = (project.results / "report.html").read_text("utf-8")
    for folder, forms in [
        ("figures", {".png", ".pdf", ".csv"}),
        ("tables", {".csv", ".md", ".tex"}),
    ]:
        tables = list((project.results / folder / study).glob("*.csv"))
        assert len(tables) >= 3
        for table in tables:
            assert {file.suffix for file in table.parent.glob(f"{table.stem}.*")} == forms
            assert len(pd.read_csv(table)) > 0
            assert f'id="{study}-{table.stem}"' in page


def test_a_run_says_little_and_ends_with_the_verdicts_and_the_report(project):
    *_, claims, report = lines = project.output.splitlines()
    assert len(lines) < 20 and max(map(len, lines)) < 250
    verdicts = pd.read_csv(project.results / "claims.csv")["verdict"].value_counts()
    assert all(f"{count} {verdict}" in claims for verdict, count in verdicts.items())
    assert report == f"Report: {project.results / 'report.html'}"


def test_look_alikes_confirm_no_claim_about_real_data(project):
    claims = pd.read_csv(project.results / "claims.csv")
    assert list(claims)[:6] == ["study", "claim", "method", "published", "measured", "verdict"]
    real = claims[claims["claim"].str.contains("Wiki|BrightKite|Last.fm|Reuters|Entree|Comedy")]
    assert len(real) > 5 and real["verdict"].str.startswith("not testable").all()


def test_results_record_what_made_them(project):
    facts = yaml.safe_load((project.results / "provenance.yaml").read_text())
    assert facts["packages"]["pandas"] == pd.__version__
    assert re.fullmatch("[0-9a-f]{40}", facts["revision"])
    assert facts["command"].startswith("chainlab run --preset quick")
    project.configure(yaml.safe_load((project.results / "config.yaml").read_text()))
    assert project.planned() == {}


def test_snakemakes_own_report_has_the_captions(project):
    project.run("--report", "report.zip", presets=QUICK)
    with zipfile.ZipFile(project.folder / "report.zip") as archive:
        assert b"Lower is better" in archive.read("report/report.html")


def test_plain_snakemake_finds_nothing_to_do_after_chainlab_run(project):
    words = ["--snakefile", project.code / "Snakefile", "--cores", "1"]
    words += ["--configfile", project.code / "presets/quick.yaml"]
    options = {"cwd": project.folder, "env": project.environment, "stderr": subprocess.STDOUT}
    output = subprocess.check_output([sys.executable, "-m", "snakemake", *words], **options)
    assert b"Nothing to be done" in output


def test_dates_comments_and_dry_runs_rerun_nothing(project):
    assert project.planned()["sample_topk"] == 6 * 2 * 3
    git(project.code, "checkout", "-b", "away")
    git(project.code, "rm", "-r", "src", "scripts", "rules")
    git(project.code, "commit", "-m", "Away")
    git(project.code, "checkout", "-")
    for file in [*project.code.rglob("*.yaml"), *project.results.glob("data/*/*/*/*")]:
        os.utime(file)
    files = [*project.code.glob("src/**/[a-z]*.py"), *project.code.glob("scripts/*/*.py")]
    with all_edited(files, lambda text: "# A comment.\n" + text.replace('"""', '"""More. ', 1)):
        assert "Nothing to be done" in project.run(presets=QUICK)


def test_more_seeds_orders_and_data_sets_run_only_their_own_jobs(project):
    project.configure(
        {
            "topk": {"seeds": [0, 1, 7]},
            "lamp": {"orders": [1, 2, 3]},
            "inversion": {"datasets": ["comedy-like", "wiki-like", "entree-like"]},
        }
    )
    own = {"prepare": 1, "measure_inversion": 5, "rank_inversion": 1, "converge_inversion": 1}
    jobs = own | {"sample_topk": 6 * 2, "fit_lamp": 6}
    assert project.planned(presets=QUICK) == jobs | gathering(*STUDIES)


def test_fewer_seeds_samplers_and_orders_compute_nothing(project):
    project.configure({"topk": {"seeds": [1], "samplers": ["swap"]}, "lamp": {"orders": [3]}})
    assert project.planned(presets=QUICK) == gathering("topk", "lamp")


def test_methods_of_the_users_run_only_their_own_jobs(project):
    def own(file):
        return {"mine": {"path": str(CHECKOUT / "examples" / file)}}

    project.configure(
        {
            "topk": {"own_samplers": own("nearby_swap.py")},
            "lamp": {"own_models": own("popular_next.py")},
            "inversion": {"own_methods": own("visits_per_link.py")},
        }
    )
    jobs = {"sample_topk": 2 * 2, "fit_lamp": 1, "measure_inversion": 2}
    assert project.planned(presets=QUICK) == jobs | gathering(*STUDIES)


@pytest.mark.parametrize(
    ("modules", "methods"),
    [
        (
            "topk/mcmc/moves/swap sequences/blend/gate inversion/baselines/pagerank",
            {"swap", "swap_exp", "blend", "pagerank"},
        ),
        (
            "topk/mcmc/moves/soliman sequences/baselines/lstm sequences/baselines/first_order",
            {"soliman", "lstm_short", "lstm_long", "first_order"},
        ),
    ],
    ids=["a move, Blend and PageRank", "a move and two baselines"],
)
def test_a_methods_code_reruns_its_own_jobs(project, package, modules, methods):
    with all_edited(package / f"{module}.py" for module in modules.split()):
        assert {method for _, method in project.computations(presets=QUICK)} == methods


def test_lamps_code_reruns_the_models_that_are_built_on_it(project, package):
    with edited(package / "sequences/lamp/discounted.py"):
        methods = {method for _, method in project.computations(presets=QUICK)}
    assert {"lamp", "first_order", "blend"} <= methods
    assert not methods & {"kneser_ney", "recency", "lstm_short", "swap", "inversion"}


def test_summaries_tables_and_figures_rerun_no_computation(project, package):
    names = ["summaries", "figures", "claims", "exhibits", "methods"]
    files = [package / f"studies/{study}/{name}.py" for study in STUDIES for name in names]
    with all_edited([*files, *package.glob("report/[a-z]*.py")]):
        assert project.planned(presets=QUICK) == gathering(*STUDIES)


def test_a_colour_redraws_one_study(project):
    project.configure({"figures": {"colours": {"swap": "#1b9e77"}}})
    assert project.planned(presets=QUICK) == {"draw_topk": 1, "write_page": 1}
