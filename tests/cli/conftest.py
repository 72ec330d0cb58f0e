import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from chainlab.cli import main


@dataclasses.dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def chainlab(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds `examples/`. A stray exception fails the test."""
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("chainlab.cli.output._PATIENCE", 1e6)  # no message depends on the clock

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code, *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run
