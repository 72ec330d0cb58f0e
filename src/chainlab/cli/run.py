"""`chainlab run` and `chainlab init`: the packaged workflow, in the user's folder."""

import argparse
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from chainlab.errors import InputError

# Snakemake, without the garbage collections that take a fifth of its start.
_SNAKEMAKE = (
    "import atexit, gc, sys; gc.set_threshold(200_000); atexit.register(gc.freeze); "
    "sys.argv[0] = 'snakemake'; from snakemake.cli import main; main()"
)


def init() -> None:
    """Write a commented config.yaml here, which `chainlab run` then picks up."""
    from chainlab.workflow.layers import DEFAULTS

    try:
        with Path("config.yaml").open("xb") as file:
            file.write(DEFAULTS.read_bytes())
    except FileExistsError:
        raise InputError("config.yaml exists already. Move it away to start afresh.") from None
    print("Wrote config.yaml. Edit it, then: chainlab run", file=sys.stderr)


def run(
    ctx: typer.Context,
    preset: Annotated[
        list[str] | None,
        typer.Option(help="quick (small), real (public data) or paper (the sources' methods)."),
    ] = None,
) -> None:
    """Run the workflow in this folder. Other arguments go to Snakemake.

    For example: a target (download, topk, lamp, inversion, report), -n for a dry run, --cores 4,
    --configfile FILE, --directory FOLDER, or --profile slurm.
    """
    from chainlab.workflow import layers

    parser = argparse.ArgumentParser("chainlab run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", action="extend", nargs="+", type=Path)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--profile", action="append", default=[])
    ours, others = parser.parse_known_args(ctx.args)
    folder = ours.directory.absolute()

    options = ["--configfile", layers.freeze(folder, preset or [], ours.configfile or [])]
    options += ["--snakefile", layers.ROOT / "Snakefile", "--directory", folder]
    for profile in ours.profile:
        packaged = layers.ROOT / "profiles" / profile
        found = packaged if packaged.is_dir() and not Path(profile).is_dir() else profile
        options += ["--profile", found]
    counted = any(word.startswith(("-c", "--cores", "-j", "--jobs")) for word in others)
    if not (counted or ours.profile or "SNAKEMAKE_PROFILE" in os.environ):
        options += ["--cores", "all"]
    options += ["--workflow-profile", layers.ROOT / "profiles" / "default"]

    os.environ.setdefault("XDG_CACHE_HOME", str(folder / ".snakemake" / "chainlab" / "cache"))
    os.execv(sys.executable, [sys.executable, "-P", "-c", _SNAKEMAKE, *map(str, options), *others])
