"""`chainlab init`, `run`, `clean` and `diff`: the packaged workflow, in the user's folder."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from chainlab.errors import InputError

Presets = Annotated[
    list[str] | None,
    typer.Option(
        help="quick (small), real (public data), paper (the sources' methods), next-item (the "
        "next-item benchmark) or sweeps (an example sweep for each study)."
    ),
]

_STARTER = """\
# Only what differs from the defaults belongs here. `chainlab init --all` prints every setting
# with its default and a comment. Remove the `#` before the lines that you want.
version: 2

# studies: [topk, lamp, inversion] # the studies to run

# datasets: # your own data
#   hotels: {format: scores, path: hotels.csv}
#   visits: {format: trails, path: trails.txt}

# topk: {datasets: [hotels], k: 3}
# lamp: {datasets: [visits]}
# inversion: {datasets: [visits]}

# sweeps: # one study, for every combination of some settings
#   order: {study: lamp, vary: {order: [1, 2, 4]}}
"""


def init(
    everything: Annotated[
        bool, typer.Option("--all", help="Print every setting with its default, and write nothing.")
    ] = False,
) -> None:
    """Write a short config.yaml here, which `chainlab run` then picks up."""
    from chainlab.workflow.paths import DEFAULTS

    if everything:
        sys.stdout.write(DEFAULTS.read_text("utf-8"))
        return
    try:
        with Path("config.yaml").open("x", encoding="utf-8") as file:
            file.write(_STARTER)
    except FileExistsError:
        raise InputError("config.yaml exists already. Move it away to start afresh.") from None
    print("Wrote config.yaml. Edit it, then: chainlab run", file=sys.stderr)


def run(
    ctx: typer.Context,
    preset: Presets = None,
    snakemake_output: Annotated[
        bool, typer.Option("--snakemake-output", help="Show Snakemake's own output for each job.")
    ] = False,
) -> None:
    """Run the workflow in this folder. Other arguments go to Snakemake.

    For example: a target (download, topk, lamp, inversion, sweeps, report), -n for a dry run,
    --cores 4, --configfile FILE, --directory FOLDER, or --profile slurm.
    """
    from chainlab.workflow import command

    typed = shlex.join(["chainlab", *sys.argv[1:]])
    words = command.request([*ctx.args, *ctx.meta["after"]], preset or [], typed, snakemake_output)
    os.execv(sys.executable, words)


def clean(ctx: typer.Context, preset: Presets = None) -> None:
    """Remove the runs and prepared data sets that the config does not use.

    It takes the options of `chainlab run` that choose the config and the folder. The runs of any
    other preset or config file go too.
    """
    ctx.args.insert(0, "clean")
    run(ctx, preset)


def diff(
    first: Annotated[Path, typer.Argument(metavar="RESULTS", help="A results folder.")],
    second: Annotated[Path, typer.Argument(metavar="RESULTS", help="Another one.")],
    tolerance: Annotated[
        float, typer.Option(help="The relative difference that two numbers may have.")
    ] = 1e-6,
) -> None:
    """Compare two results folders: settings, versions, verdicts and tables.

    Timings are left aside. The status is 0 if no setting, verdict or table differs.
    """
    from chainlab.cli.output import say
    from chainlab.workflow.comparison import compare

    found = compare(first, second, tolerance)
    for line in found.lines():
        print(line)
    say("They differ." if found.differs else "The settings, verdicts and tables agree.")
    if found.differs:
        raise typer.Exit(1)


class PassingOn(typer.core.TyperCommand):
    """Keeps `--` and what follows it, which the parser would drop, for Snakemake."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["after"] = args[end:]
        return super().parse_args(ctx, args[:end])
