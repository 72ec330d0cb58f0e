"""The commands, and how the program ends."""

import atexit
import gc
import io
import sys
import warnings
from typing import Annotated

import typer

from chainlab.cli import graphs, run, scores, trails
from chainlab.cli.output import say
from chainlab.errors import InputError

app = typer.Typer(
    help="Rank uncertain scores, predict the next item of a trail, or invert a Markov chain.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # rich's boxes would take longer than all the rest of --help
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (scores.topk, trails.fit, trails.score, trails.predict, graphs.invert, run.init):
    app.command(short_help=str(command.__doc__).splitlines()[0])(command)
for passing_on in (run.run, run.clean):
    app.command(
        cls=run.PassingOn,
        context_settings={
            "allow_extra_args": True,
            "ignore_unknown_options": True,
            "help_option_names": ["--help"],  # -h would be picked out of Snakemake's short options
        },
    )(passing_on)
app.command()(run.diff)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"chainlab {metadata.version('chainlab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Take the options that come before a command."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Whatever the user can put right ends in one message and status 1."""
    # Collecting among the libraries' objects and a file's rows, and at exit, only wastes time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            app(arguments, prog_name="chainlab")
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except MemoryError:
        cause = "There is not enough memory for this input with these settings."
    else:
        return
    say(f"Error: {cause}")
    sys.exit(1)
