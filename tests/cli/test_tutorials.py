"""The tutorials' commands run, and print what the tutorials show."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from driver import CHECKOUT, Project

STUDIES = ["topk", "lamp", "inversion"]
TRAIN, TEST = "examples/museum-trails.txt", "examples/museum-new-trails.txt"


def blocks(study, language):
    page = (CHECKOUT / f"docs/tutorial-{study}.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("study", STUDIES)
def test_the_commands_print_what_is_shown(chainlab, study):
    steps = re.findall(
        r"^\$ chainlab (.*)\n([^$]*)", "".join(blocks(study, "console")), re.MULTILINE
    )
    assert len(steps) > 3 and steps[-1] == ("run", "")
    for command, shown in steps[:-1]:
        printed = chainlab(*shlex.split(command)).out
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown or "...", printed, flags), printed
        for name in re.findall(r"(?:--plot|-o) (\S+)", command):
            assert Path(name).exists()


def test_the_first_order_chain_does_worse_on_the_museum(chainlab):
    def perplexity(*options):
        chainlab("fit", TRAIN, *options, "-o", "m")
        return chainlab("score", "m", TEST, "--json").json["perplexity"]

    assert perplexity("--order", 3) < perplexity("--model", "first_order")


@pytest.mark.slow
def test_the_configs_take_the_examples_into_the_report(tmp_path):
    config = {"studies": [], "datasets": {}}
    for study in STUDIES:
        (lines,) = map(yaml.safe_load, blocks(study, "yaml"))
        config["studies"] += lines.pop("studies")
        config["datasets"] |= lines.pop("datasets")
        config |= lines
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    project = Project(tmp_path)
    project.configure({"topk": {"samplers": ["swap"]}, "lamp": {"orders": [3]}})  # fewer jobs
    project.run(presets=["quick"])

    assert {path.stem for path in project.results.glob("data/*/*")} == set(config["datasets"])
    assert {path.parent.name for path in project.results.glob("figures/*/*.png")} == set(STUDIES)
    report = (project.results / "report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("Harbour View", "whales", *config["datasets"]))
