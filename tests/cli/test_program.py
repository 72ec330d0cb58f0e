"""What all the commands have in common."""

import errno
import inspect
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from chainlab import datasets, inversion, sequences, topk
from chainlab.cli import graphs, output, scores, trails

TRAILS, HOTELS = "examples/museum-new-trails.txt", "examples/hotels.csv"
LINKS, VIEWS = "examples/museum-links.csv", "examples/museum-views.csv"


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["topk", "gone.csv"], "gone.csv does not exist"),
        (["topk", HOTELS, "-k", 11], "11"),
        (["topk", HOTELS, "--columns", "Hotel"], "ROLE=NAME"),
        (["topk", HOTELS, "--columns", "lowr=x"], 'Did you mean "lower"'),
        (["topk", HOTELS, "--separator", "comma"], "one character"),
        (["topk", HOTELS, "--encoding", "ansi-ish"], "not an encoding"),
        (["topk", HOTELS, "--prior", 0], "prior must be"),
        (["topk", HOTELS, "--steps", 5], "--steps has no effect"),
        (["topk", HOTELS, "--method", "swop"], 'Did you mean "swap"'),
        (["topk", HOTELS, "--plot", "ranks.doc"], "must end in .png"),
        (["fit", TRAILS, "-o", TRAILS], "is an input"),
        (["fit", TRAILS, "-o", "examples"], "is a folder"),
        (["fit", TRAILS, "-o", f"{TRAILS}/m"], "not a writable folder"),
        (["fit", TRAILS, "-o", "m.png", "--plot", "m.png"], "two outputs"),
        (["fit", TRAILS, "-o", "m", "--order", 10**6], "order must be"),
        (["fit", TRAILS, "-o", "m", "--model", "lamb"], 'Did you mean "lamp"'),
        (["fit", TRAILS, "-o", "m", "--units", 8], 'no setting "units"'),
        (["fit", "examples/museum-log.csv", "-o", "m"], 'no column "trail"'),
        (["score", "gone.model", TRAILS], "gone.model"),
        (["predict", HOTELS], "not a chainlab model"),
        (["invert", LINKS, "-o", "out"], "must give the VISITS"),
        (["invert", VIEWS, LINKS, "-o", "out"], 'no column "source"'),
        (["invert", LINKS, VIEWS, "--gap", "1h"], "--gap has no effect"),
        (["invert", LINKS, VIEWS, "--outside", 2], "outside must be"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(chainlab, arguments, message):
    before = files()
    outcome = chainlab(*arguments, status=1)
    (line,) = outcome.err.splitlines()
    assert line.startswith("Error: ") and message in line
    assert (outcome.out, files()) == ("", before)


def test_when_one_output_fails_the_others_stay_as_they_were(chainlab, monkeypatch):
    def fill_the_disk(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "m.png")

    Path("m").write_text("the earlier model")
    before = files()
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fill_the_disk)
    outcome = chainlab("fit", TRAILS, "-o", "m", "--plot", "m.png", status=1)
    assert (outcome.err, files()) == ("Error: m.png: No space left on device.\n", before)


def test_help_imports_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "chainlab", "topk", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pyarrow", "snakemake"}


def test_long_work_is_announced_on_stderr(monkeypatch):
    said = []
    heard = threading.Event()
    monkeypatch.setattr(output, "_PATIENCE", 0)
    monkeypatch.setattr(output, "say", lambda line: (said.append(line), heard.set()))
    with output.working("Fitting"):
        heard.wait(30)
    assert said == ["Fitting ..."]


def settings(*functions):
    parameters = (p for f in functions for p in inspect.signature(f).parameters.values())
    return {p.name for p in parameters if p.default is not p.empty}


def test_every_setting_of_the_library_is_an_option_of_the_same_name():
    splitting = {"test", "split", "test_from", "test_share", "folds", "rare"}
    columns = {"departures", "entrances", "exits"}
    models = [type(sequences.create(name)) for name in sequences.MODELS]
    library = {
        scores.topk: settings(datasets.read_scores, topk.solve, topk.sample),
        trails.fit: settings(datasets.read_trails, *models) - splitting,
        graphs.invert: settings(datasets.read_graph, datasets.read_clicks, inversion.invert)
        - {"f", *columns},
    }
    for command, names in library.items():
        assert names - settings(command) == set()
