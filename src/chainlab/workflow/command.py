"""Starting Snakemake on the packaged workflow, as `chainlab run` does."""

import argparse
import atexit
import dataclasses
import gc
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from chainlab.workflow import layers
from chainlab.workflow.hashing import STATE
from chainlab.workflow.launch import Request
from chainlab.workflow.paths import FAILURE, ROOT, SNAKEFILE


def request(arguments: list[str], presets: Sequence[str], typed: str, verbose: bool) -> list[str]:
    """Leave the request for the Snakefile, and return the command that starts Snakemake."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser("chainlab run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", action="extend", nargs="+", type=Path)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--profile", action="append", default=[])
    ours, others = parser.parse_known_args(arguments[:end])
    folder, configfiles = ours.directory.absolute(), ours.configfile or []
    for file in (*map(layers.preset, presets), *configfiles):
        layers.read(file)  # so that a missing file is refused before Snakemake has loaded

    options = ["--snakefile", SNAKEFILE]
    for profile in ours.profile:
        packaged = ROOT / "profiles" / profile
        found = packaged if packaged.is_dir() and not Path(profile).is_dir() else profile
        options += ["--profile", str(found)]
    counted = any(word.startswith(("-c", "--cores", "-j", "--jobs")) for word in others)
    if not (counted or ours.profile or "SNAKEMAKE_PROFILE" in os.environ):
        options += ["--cores", "all"]
    options += ["--workflow-profile", str(ROOT / "profiles" / "default")]

    verbose = verbose or bool({"--verbose", "--quiet", "-q", "--logger"} & set(others))
    Request(presets, [str(file.absolute()) for file in configfiles], typed, not verbose).send()
    os.environ.setdefault("XDG_CACHE_HOME", str(folder / STATE / "cache"))
    start = [sys.executable, "-P", "-m", __name__, "--directory", str(folder)]
    return [*start, *options, *others, *arguments[end:]]


def main() -> None:
    """Run Snakemake. If downloads fail, run it again without their data sets."""
    # Garbage collections would take a fifth of Snakemake's start.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from snakemake.cli import main as snakemake

    again = [sys.executable, *sys.orig_argv[1:]]
    asked, here, begun = Request.received(), Path.cwd(), time.time()
    try:
        snakemake(sys.argv[1:])
    except SystemExit as end:
        notes = Path(sys.argv[2]).glob(f"downloads/*/{FAILURE}")
        failed = {n.parent.name: n.read_text("utf-8") for n in notes if n.stat().st_mtime > begun}
        if not failed.keys() - asked.unreachable.keys():
            sys.exit(end.code or bool(asked.unreachable))
    print("Going on without the data that could not be downloaded.", file=sys.stderr, flush=True)
    dataclasses.replace(asked, unreachable=asked.unreachable | failed).send()
    os.chdir(here)
    os.execv(again[0], again)


if __name__ == "__main__":
    main()
