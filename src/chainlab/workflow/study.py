"""What the workflow needs to know of a study."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from chainlab.checks import MAX_SEED
from chainlab.datasets.catalogue import Entry
from chainlab.errors import nearest
from chainlab.report.exhibits import Exhibit
from chainlab.schema import Distinct, Name, Section
from chainlab.workflow.methods import Method
from chainlab.workflow.runs import Data, Run

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Seeds = Annotated[Distinct[Seed], Field(min_length=1)]
AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
"""Lets one value stand for a list of one."""


def one_of(methods: Collection[str], kind: str, own_key: str) -> AfterValidator:
    """The check that a name is among a study's built-in `methods`."""

    def known(name: str) -> str:
        if name not in methods:
            hint = f"{nearest(name, methods)} One of your own goes under {own_key}"
            raise ValueError(f'there is no {kind} "{name}". {hint}')
        return name

    return AfterValidator(known)


def check_own(key: str, names: Collection[str], methods: Mapping[str, Method]) -> None:
    """Refuse a method of the user's whose name could be taken for a built-in one."""
    taken = {text.lower() for method in methods.values() for text in (method.key, method.label)}
    for name in names:
        if name.lower() in taken:
            raise ValueError(f'{key}: "{name}" is built in. Rename yours')


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise ValueError("there is no such file. A relative path starts from the working folder")
    return path.expanduser()


class OwnMethod(Section):
    path: Annotated[Path, AfterValidator(_existing)]


class StudySettings(Section):
    """A study's section of the config."""

    datasets: Distinct[Name]


Settings = TypeVar("Settings", bound=StudySettings)


@dataclass(frozen=True)
class Setup(Generic[Settings]):
    """A study's settings, with the catalogue that its data sets come from."""

    settings: Settings
    catalogue: Mapping[str, Entry]
    kind: str
    built_in: Collection[str]
    """The names in the packaged catalogue."""

    @property
    def datasets(self) -> list[str]:
        return self.settings.datasets

    def data(self, name: str) -> Data:
        entry = self.catalogue[name]
        return Data(name, self.kind, entry.recipe(self.kind), entry.download)

    def options(self, name: str) -> dict[str, Any]:
        """The options of a data set's reader or generator, with the defaults filled in."""
        return self.catalogue[name].options(self.kind)

    def is_own(self, name: str) -> bool:
        """Whether a data set is the user's, and so has no part in reproducing the source."""
        entry = self.catalogue[name]
        return not (name in self.built_in or entry.stands_for or entry.generator)

    @property
    def reproduces(self) -> bool:
        """Whether any data set is not the user's own."""
        return not all(map(self.is_own, self.datasets))

    def source(self, name: str) -> str:
        """The publisher's format of the data that a data set is, or is a sample of."""
        return self.catalogue[self.catalogue[name].stands_for or name].format


@dataclass(frozen=True)
class Measure:
    """The column of a sweep's table that its figure shows."""

    column: str
    label: str
    logarithmic: bool = False
    apart: Sequence[str] = ()
    """Other columns that tell unlike runs apart, and so must not be averaged over."""


@dataclass(frozen=True)
class Study(Generic[Settings]):
    """A study, as functions of its `Setup`."""

    name: str
    kind: str
    """The kind of data that it reads: scores, trails or graph."""
    settings: type[Settings]
    built_in: Mapping[str, Method]
    """Its table of methods."""
    methods: Callable[[Settings], Mapping[str, Method]]
    """The methods that run, by key, the user's own included."""
    runs: Callable[[Setup[Settings]], list[Run]]
    summary: Callable[[Setup[Settings]], dict[str, Any]]
    """The settings of the job that gathers the runs into summary tables."""
    exhibits: Callable[[Setup[Settings]], list[Exhibit]]
    evidence: Callable[[Setup[Settings]], list[str]]
    """The summary tables that the claims are judged from."""
    sweep_runs: Callable[[Setup[Settings]], list[Run]]
    """The runs of one combination of a sweep."""
    summaries: str
    """The module whose `sweep_rows(results)` makes that combination's rows of the sweep's table."""
    measure: Measure
    measures: Sequence[str]
    """The columns of a sweep's table that its figure may show."""
    introduction: str
    """The module whose `INTRODUCTION` tells the report's reader what the study is about."""
    files: Callable[[Setup[Settings]], Iterable[Path]] = lambda setup: ()
    """The user's files that its settings name, apart from data sets and methods."""
