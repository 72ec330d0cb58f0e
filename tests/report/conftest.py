import json
import shutil
import sys
import types

import pandas as pd
import pytest
from matplotlib.figure import Figure

from chainlab.report import claims, page, tables
from chainlab.report.introduction import Finding, Introduction, Term

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


class Draft:
    """A made-up run of one study, from which a page is written without the workflow."""

    def __init__(self, folder):
        self.folder, self.exhibits, self.claims = folder, [], []
        self.study = {"name": "toy", "introduction": "toy", "methods": ["A"], "datasets": []}
        self.contents = {"studies": [self.study | {"exhibits": self.exhibits}], "datasets": []}
        self.contents |= {"sweeps": [], "gaps": {}, "method_files": {}, "config": {}}

    def dataset(self, name, own=False, words="plain"):
        description = self.folder / f"description{len(self.study['datasets'])}.json"
        found = {"read": {words: words}, "sha256": {words: "ab" * 32}}
        description.write_text(json.dumps(found))
        self.study["datasets"].append(name)
        self.contents["datasets"].append(
            {"name": name, "own": own, "description": description, "origin": "real"}
            | {"kind": "toys", "terms": words, "stands_for": None}
        )

    def exhibit(self, name, table=None, datasets=(), words="plain"):
        stem, draw = self.folder / name, "figure" * (table is None)
        (pd.DataFrame({"x": [1]}) if draw else table).to_parquet(f"{stem}.parquet")
        tables.publish(f"{stem}.parquet", stem, draw, {})
        files = {suffix: f"{stem}.{suffix}" for suffix in ("png", "pdf") if draw}
        for file in files.values():
            Figure((6.5, 2)).savefig(file, dpi=200)
        self.exhibits.append(
            dict.fromkeys(["title", "caption", "sizes", "source"], words)
            | {"study": "toy", "name": name, "stem": stem, "summary": f"{stem}.parquet"}
            | {"draw": draw, "files": files, "origins": dict.fromkeys(datasets, "real")}
        )
        return self.exhibits[-1]

    def claim(self, holds, evidence=(), words="plain"):
        verdict = claims.VERDICTS[holds]
        self.claims.append(
            dict.fromkeys(claims.COLUMNS, words)
            | {"study": "toy", "verdict": verdict, "outcome": verdict, "evidence": evidence}
        )

    def html(self, words="plain"):
        facts = {"command": words, "packages": {words: "1"}}
        return page.render(self.contents, pd.DataFrame(self.claims), facts, words)


@pytest.fixture
def draft(tmp_path, monkeypatch):
    about = Introduction(
        "Toys",
        "Which toy?",
        "nobody",
        [Term("Gizmo", "a kind of widget."), Term("Widget", "a part."), Term("Unused", "never.")],
        answers=lambda tables, dataset: [Finding(f"{dataset} is fine.", next(iter(tables)))],
        comparison=lambda tables, datasets: [],
        opening="assumed",
    )
    monkeypatch.setitem(sys.modules, "toy", types.SimpleNamespace(INTRODUCTION=about))
    return Draft(tmp_path)


@pytest.fixture(
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("quick", "own")]
)
def run(request):
    """Each of the two finished runs."""
    return request.getfixturevalue(f"{request.param}_run")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path_factory):
    """Opens a page alone in a folder, offline. It may ask for no other file and raise no error."""
    contexts, faults = [], []

    def opened(html, width=1280):
        file = tmp_path_factory.mktemp("alone") / "report.html"
        file.write_text(html, encoding="utf-8")
        size = {"width": width, "height": 800 if width > 500 else 844}
        contexts.append(browser.new_context(viewport=size, offline=True, has_touch=width < 500))
        tab = contexts[-1].new_page()
        inside = (file.as_uri(), "data:", "blob:")
        tab.on("request", lambda r: r.url.startswith(inside) or faults.append(r.url))
        tab.on("pageerror", faults.append)
        tab.goto(file.as_uri())
        return tab

    yield opened
    for context in contexts:
        context.close()
    assert not faults
