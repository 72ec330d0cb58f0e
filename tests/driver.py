"""Runs the real workflow in a scratch folder."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import platformdirs
import yaml

CHECKOUT = Path(__file__).parents[1]
CACHE = os.environ.get("CHAINLAB_CACHE") or platformdirs.user_cache_dir("chainlab")

# A few jobs of every kind, on top of the quick preset.
SMALL = {
    "topk": {"samplers": ["swap", "resample_all"], "seeds": [0], "steps": 500},
    "lamp": {"models": ["lamp", "kneser_ney", "lstm_short"], "orders": [3]},
    "inversion": {"datasets": ["wiki-like"], "methods": ["popularity", "inversion"]},
}


def copy_checkout(folder):
    """A git repository of the checkout's code, which a test may edit."""
    names = ["src", "rules", "scripts", "envs", "presets", "profiles"]
    for name in names:
        shutil.copytree(
            CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in [
        "Snakefile",
        "config.yaml",
        "pyproject.toml",
        "README.md",
        "LICENSE",
        ".gitignore",
    ]:
        shutil.copy(CHECKOUT / name, folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Copy")
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def edited(file, change=lambda text: text + "\nEDITED = True\n"):
    """`file` with other text, for the length of the block."""
    text = file.read_text("utf-8")
    file.write_text(change(text), "utf-8")
    assert file.read_text("utf-8") != text
    try:
        yield
    finally:
        file.write_text(text, "utf-8")


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Project:
    """A user's working folder. `code` is the checkout to run; `prefix` starts each command."""

    def __init__(self, folder, code=CHECKOUT, prefix=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.results = self.folder / "results"
        self.prefix = prefix
        self.environment = os.environ | {"CHAINLAB_CACHE": CACHE, "PYTHONPATH": str(code / "src")}
        self.overlay = self.folder / "overlay.yaml"
        self.configure({})

    def configure(self, values):
        self.overlay.write_text(yaml.safe_dump(values, sort_keys=False))

    def command(self, *arguments, presets=()):
        options = [word for name in presets for word in ("--preset", name)]
        options += ["--configfile", self.overlay, "--directory", self.folder]
        words = [*self.prefix, sys.executable, "-m", "chainlab", "run", *options, *arguments]
        return list(map(str, words))

    def run(self, *arguments, presets=(), succeeds=True):
        done = subprocess.run(
            self.command(*arguments, presets=presets),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )
        assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
        return done.stdout

    def start(self, *arguments, presets=()):
        """Start a run in a process group of its own, logging to run.log."""
        with (self.folder / "run.log").open("w") as log:
            return subprocess.Popen(
                self.command(*arguments, presets=presets),
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def planned(self, *arguments, presets=()):
        """How many jobs of each rule would run, leaving out the targets, which do no work."""
        output = self.run(*arguments, "--dry-run", presets=presets)
        rules = Counter(
            re.findall(r"^ *(?:local)?(?:rule|checkpoint) (\w+):$", output, re.MULTILINE)
        )
        for target in ("all", "download", "topk", "lamp", "inversion", "sweeps", "report"):
            del rules[target]
        return rules

    def computations(self, *arguments, presets=()):
        """How many jobs would compute something, by rule and method."""
        output = self.run(*arguments, "--dry-run", presets=presets)
        job = r"^ *(?:local)?rule (\w+):\n(?: +\w+: .*\n)*? +wildcards: .*method=(.+?),"
        return Counter(re.findall(job, output, re.MULTILINE))

    def computed(self, *arguments, presets=()):
        """Run, and return the data set and method of each job that computed something."""

        def stamps():
            return {
                f: f.stat().st_mtime_ns for f in self.results.glob("runs/*/*/*/*/settings.json")
            }

        before = stamps()
        self.output = self.run(*arguments, presets=presets)
        return sorted(file.parts[-4:-2] for file, _ in stamps().items() - before.items())

    def tables(self):
        """The bytes of every result table but the timings."""
        files = [*self.results.glob("*.csv"), *self.results.glob("[tfs]*/*/*.csv")]
        return {
            str(file.relative_to(self.results)): file.read_bytes()
            for file in files
            if "timing" not in file.name
        }
