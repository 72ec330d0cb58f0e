"""The report as its reader gets it: one file, opened from a folder with no network."""

import hashlib
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

from chainlab.report import claims, page

pytestmark = pytest.mark.browser
WIDTHS = pytest.mark.parametrize("width", [1280, 390])


def html_of(run):
    return (run.results / "report.html").read_text(encoding="utf-8")


def downloaded(tab, button):
    with tab.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def on_first_screen(tab, locator):
    box = locator.bounding_box()
    return box["y"] + box["height"] <= tab.viewport_size["height"]


def check_layout(tab):
    """The page fits its window, its links lead somewhere, and what scrolls sideways says so."""
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    ids = tab.eval_on_selector_all("[id]", "all => all.map(e => e.id)")
    links = tab.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
    assert len(set(ids)) == len(ids) and set(links) <= {f"#{name}" for name in ids}
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for figure in tab.eval_on_selector_all("figure", "all => all.map(e => e.id)"):
        assert tab.locator(f'#contents a[href="#{figure}"]').count() == 1
    tab.wait_for_function(
        """[...document.querySelectorAll('.scroll')].every(box =>
        box.scrollWidth > box.clientWidth + 1 === box.previousElementSibling.checkVisibility())"""
    )


def check_enlarging(tab):
    image = tab.locator("figure img").first
    small = image.bounding_box()["width"]
    image.tap() if tab.viewport_size["width"] < 500 else image.click()
    assert tab.locator("dialog img").bounding_box()["width"] > 1.4 * small
    tab.get_by_role("button", name="Close").click()
    expect(tab.locator("dialog")).to_be_hidden()


@WIDTHS
def test_the_page_works_alone(visit, run, width):
    tab = visit(html_of(run), width)
    check_layout(tab)
    check_enlarging(tab)
    assert on_first_screen(tab, tab.locator("#summary"))
    assert on_first_screen(tab, tab.locator(".card").first.get_by_text("Found").first)

    figure, table = (min(run.results.glob(p)) for p in ("figures/*/*.pdf", "tables/*/*.tex"))
    for file in (figure, figure.with_suffix(".csv"), table, table.with_suffix(".csv")):
        button = tab.locator(f'[data-download="{file.parent.name}-{file.name}"]')
        assert downloaded(tab, button) == file.read_bytes()
    config = downloaded(tab, tab.get_by_role("button", name="config.yaml"))
    assert config == (run.results / "config.yaml").read_bytes()
    facts = yaml.safe_load((run.results / "provenance.yaml").read_bytes())
    for key in ("version", "command"):
        expect(tab.locator("#run")).to_contain_text(facts[key])


@pytest.mark.xdist_group("quick")
def test_no_table_is_cut_and_each_file_downloads(visit, quick_run):
    tab = visit(html_of(quick_run))
    offered = tab.eval_on_selector_all("[data-download]", "all => all.map(e => e.dataset.download)")
    for pattern in ("figures/*/*.pdf", "figures/*/*.csv", "tables/*/*.csv"):
        assert {f"{f.parent.name}-{f.name}" for f in quick_run.results.glob(pattern)} < {*offered}
    for file in quick_run.results.glob("tables/*/*.csv"):
        figure, rows = tab.locator(f"#{file.parent.name}-{file.stem}"), len(pd.read_csv(file))
        if rows > page.LONG_TABLE:
            expect(figure.locator("output")).to_contain_text(f"of {rows:,}")
        else:
            assert figure.locator("tbody tr").count() == rows


@pytest.mark.xdist_group("quick")
@WIDTHS
def test_verdicts_are_on_the_first_screen_and_link_to_evidence_and_back(visit, quick_run, width):
    tab = visit(html_of(quick_run), width)
    judged = pd.read_parquet(quick_run.results / "summaries/claims.parquet")
    for verdict, count in judged["verdict"].value_counts().items():
        expect(tab.locator("#summary")).to_contain_text(f"{count} {verdict}")
    for reason in set(judged.loc[judged["outcome"] == claims.VERDICTS[None], "reason"]):
        assert reason and on_first_screen(tab, tab.get_by_text(reason).filter(visible=True).first)
    assert tab.locator(".claim").count() == len(judged)
    for claim in tab.locator(".claim:has(.holds), .claim:has(.fails)").all():
        evidence = claim.locator(".evidence a").first.get_attribute("href")
        assert tab.locator(f'{evidence} a[href="#{claim.get_attribute("id")}"]').count() == 1
    for term in ("Equation 5", "Worth", "Perplexity", "RMSE"):
        assert tab.locator("#overview dt").get_by_text(term, exact=True).count() == 1


@pytest.mark.xdist_group("own")
def test_a_users_page_is_about_her_data_alone(visit, own_run):
    tab = visit(html_of(own_run))
    config = yaml.safe_load((own_run.results / "config.yaml").read_bytes())
    results = tab.locator("main").inner_text().partition("Data and input files")[0]
    assert not re.findall(r"(?i)equation \d|reproduced|testable|theorem|published|-like\b", results)
    for study in config["studies"]:
        for name in config[study]["datasets"]:
            expect(tab.locator(f"#own-{study} h2")).to_contain_text(name)
            content = (own_run.folder / config["datasets"][name]["path"]).read_bytes()
            expect(tab.locator("#data")).to_contain_text(hashlib.sha256(content).hexdigest())
    assert tab.locator("#own-inversion figure").first.get_attribute("id") == "inversion-assumptions"


@WIDTHS
def test_a_long_table_is_paged_and_searched_and_its_labels_stay_text(visit, draft, width):
    labels = [f"<b>{place}</b>" for place in range(2010)]
    draft.dataset("x" * 80, own=True, words="y" * 200)
    draft.exhibit("long", pd.DataFrame({"label": labels, **dict.fromkeys("abcdefghijklmn", 1 / 3)}))
    draft.exhibit("figure")
    tab = visit(draft.html(), width)
    check_layout(tab)
    check_enlarging(tab)
    assert tab.locator(".hint").is_visible() == (width == 390)
    cells = tab.locator("tbody td:first-child")
    expect(cells).to_have_text(labels[:25])
    tab.get_by_role("button", name="Next").click()
    expect(cells).to_have_text(labels[25:50])
    tab.get_by_role("searchbox").fill("<B>2009")
    expect(cells).to_have_text(labels[-1:])
    expect(tab.get_by_role("button", name="Next")).to_be_disabled()
    content = downloaded(tab, tab.locator('[data-download="toy-long.csv"]'))
    assert content == (draft.folder / "long.csv").read_bytes()
