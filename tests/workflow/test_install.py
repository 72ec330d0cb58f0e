"""chainlab as a user installs it: from a wheel or from git, outside any checkout."""

import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import yaml
from driver import CACHE, SMALL, copy_checkout

WORKFLOW = ("Snakefile", "config.yaml", "envs", "presets", "profiles", "rules", "scripts")


def build(code):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
    subprocess.run(command, cwd=code, check=True, capture_output=True)
    return next(code.glob("dist/*.whl"))


def test_the_wheel_holds_the_tracked_source_and_workflow_and_nothing_else(tmp_path):
    code = copy_checkout(tmp_path)
    (code / "scripts/__pycache__").mkdir()
    (code / "scripts/__pycache__/ignored.pyc").touch()
    tracked = subprocess.check_output(["git", "ls-files"], cwd=code, text=True).split()
    expected = {name.removeprefix("src/") for name in tracked if name.startswith("src/")}
    expected |= {f"chainlab/_workflow/{name}" for name in tracked if name.startswith(WORKFLOW)}
    with zipfile.ZipFile(build(code)) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_chainlab_runs_in_an_empty_folder(tmp_path, source):
    code, venv, folder = copy_checkout(tmp_path / "code"), tmp_path / "my env", tmp_path / "my work"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    environment["CHAINLAB_CACHE"] = CACHE
    # The libraries are borrowed, not installed again; chainlab itself comes first on the path.
    packages = next(venv.glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    requirement = build(code) if source == "wheel" else f"git+{code.as_uri()}"
    pip = [venv / "bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-index"]
    for arguments in (["--ignore-installed", "--no-deps", requirement], ["chainlab"]):
        subprocess.run([*pip, *arguments], env=environment, check=True)

    folder.mkdir()
    studies = ["topk", "inversion"] if source == "wheel" else ["lamp"]
    for command in (["init"], ["run", "--preset", "quick"]):
        subprocess.run([venv / "bin/chainlab", *command], cwd=folder, env=environment, check=True)
        if command == ["init"]:
            with (folder / "config.yaml").open("a") as config:
                yaml.safe_dump(SMALL | {"studies": studies}, config)
    assert {path.name for path in Path(folder, "results/figures").iterdir()} == set(studies)
    facts = yaml.safe_load((folder / "results/provenance.yaml").read_text())
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=code, text=True).strip()
    assert facts["revision"] == (commit if source == "git" else None)
