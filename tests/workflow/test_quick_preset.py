"""One real run of the quick preset: what it writes, and what each change would then rerun."""

import contextlib
import os
import re
import zipfile

import pandas as pd
import pytest
import yaml
from driver import Project, copy_checkout, git

pytestmark = pytest.mark.xdist_group("quick")

QUICK = ["quick"]
STUDIES = ["topk", "lamp", "inversion"]
REPORT = {"judge_claims": 1, "write_page": 1}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("code"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, code):
    project = Project(tmp_path_factory.mktemp("run") / "my project", code)
    project.everything = project.planned(presets=QUICK)
    project.run("--cores", 2, presets=QUICK)
    return project


@pytest.fixture
def project(finished):
    yield finished
    finished.configure({})


@contextlib.contextmanager
def edited(file, change):
    text = file.read_text("utf-8")
    file.write_text(change(text), "utf-8")
    assert file.read_text("utf-8") != text
    try:
        yield
    finally:
        file.write_text(text, "utf-8")


def gathering(study):
    return {f"{step}_{study}": 1 for step in ("summarise", "draw", "tabulate")} | REPORT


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


def test_the_report_needs_no_other_file(project):
    page = (project.results / "report.html").read_text("utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert page.count("<img") == len(list(project.results.glob("figures/*/*.png")))


def test_look_alikes_confirm_no_claim_about_real_data(project):
    claims = pd.read_csv(project.results / "claims.csv")
    assert list(claims) == ["study", "claim", "method", "published", "measured", "verdict"]
    assert claims["claim"].nunique() >= 15
    assert claims["method"].str.match("source|ours").all()
    real = claims[claims["claim"].str.contains("Wiki|BrightKite|Last.fm|Reuters|Entree|Comedy")]
    assert set(real["verdict"]) == {"not testable on this data"}


def test_results_record_what_made_them(project, code):
    facts = yaml.safe_load((project.results / "provenance.yaml").read_text())
    assert facts["packages"]["pandas"] == pd.__version__
    assert re.fullmatch("[0-9a-f]{40}", facts["revision"])
    project.configure(yaml.safe_load((project.results / "config.yaml").read_text()))
    assert project.planned() == {}


def test_snakemakes_own_report_has_the_captions(project):
    project.run("--report", "report.zip", presets=QUICK)
    with zipfile.ZipFile(project.folder / "report.zip") as archive:
        assert b"Lower is better. Order is" in archive.read("report/report.html")


def test_a_second_run_has_nothing_to_do(project):
    assert "Nothing to be done" in project.run(presets=QUICK)


def test_dates_and_dry_runs_rerun_nothing(project, code):
    assert project.planned()["sample_topk"] >= 25 * 6 * 3
    assert project.planned(presets=["real"])["fetch"] == 6
    git(code, "checkout", "-b", "away")
    git(code, "rm", "-r", "src", "scripts", "rules")
    git(code, "commit", "-m", "Away")
    git(code, "checkout", "-")
    for file in [*code.rglob("*.yaml"), *project.results.glob("data/*/*")]:
        os.utime(file)
    assert project.planned(presets=QUICK) == {}


def test_comments_and_docstrings_rerun_nothing(project, code):
    def annotate(text):
        return "# A comment.\n" + text.replace('"""', '"""More words. ', 1)

    with contextlib.ExitStack() as edits:
        for file in [*code.glob("src/chainlab/*/[a-z]*.py"), *code.glob("scripts/*/*.py")]:
            edits.enter_context(edited(file, annotate))
        assert project.planned(presets=QUICK) == {}


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({"topk": {"seeds": [0, 1, 7]}}, {"sample_topk": 6}),
        ({"topk": {"seeds": [1]}}, {}),
        ({"topk": {"samplers": ["swap", "soliman"]}}, {}),
        ({"lamp": {"orders": [1, 2, 3]}}, {"fit_lamp": 6}),
        ({"lamp": {"orders": [3]}}, {}),
        ({"lamp": {"lstm": {"steps": 11}}}, {"train_lstm_lamp": 2}),
        ({"inversion": {"datasets": ["wiki-like"]}}, {}),
    ],
    ids=str,
)
def test_a_setting_reruns_its_own_jobs_and_their_gathering(project, change, jobs):
    project.configure(change)
    assert project.planned(presets=QUICK) == jobs | gathering(*change)


@pytest.mark.parametrize(
    "change",
    [
        {"datasets": {"wiki-like": {"seed": 5}}},
        {"inversion": {"datasets": ["comedy-like", "wiki-like", "entree-like"]}},
    ],
    ids=["its settings", "one more"],
)
def test_a_data_set_reruns_only_its_own_jobs(project, change):
    project.configure(change)
    own = {"prepare": 1, "measure_inversion": 5, "rank_inversion": 1, "converge_inversion": 1}
    assert project.planned(presets=QUICK) == own | gathering("inversion")


def test_an_own_sampler_runs_only_its_own_jobs(project, request):
    path = request.config.rootpath / "examples" / "nearby_swap.py"
    project.configure({"topk": {"own_samplers": {"nearby": {"path": str(path)}}}})
    assert project.planned(presets=QUICK) == {"sample_topk": 3} | gathering("topk")


@pytest.mark.parametrize(
    ("package", "study"), [("topk", "topk"), ("sequences", "lamp"), ("inversion", "inversion")]
)
def test_a_studys_code_reruns_all_of_it_and_no_other(project, code, package, study):
    with edited(code / "src/chainlab" / package / "limits.py", lambda text: text + "EDIT = 1\n"):
        jobs = project.planned(presets=QUICK)
    assert jobs == {r: n for r, n in project.everything.items() if r.endswith(study)} | REPORT


def test_the_theme_reruns_no_computation(project, code):
    with edited(code / "src/chainlab/figures/theme.py", lambda text: text.replace("130", "99")):
        jobs = project.planned(presets=QUICK)
    assert set(jobs) == {f"draw_{study}" for study in STUDIES} | {"write_page"}
