"""The LAMP study's section of the config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from chainlab.schema import Distinct, Name, Section
from chainlab.sequences import limits
from chainlab.studies.lamp.methods import METHODS, Model
from chainlab.workflow.methods import own
from chainlab.workflow.study import OwnMethod, Seed, Seeds, StudySettings, check_own, one_of

LONG_BUDGET = 20  # times the short one, as on the slides

Order = Annotated[int, Field(ge=1, le=limits.MAX_NGRAM_ORDER)]
Count = Annotated[int, Field(ge=1, le=limits.MAX_LAGGED_EVENTS)]


class LstmSettings(Section):
    steps: Annotated[int, Field(ge=1, le=limits.MAX_LSTM_STEPS // LONG_BUDGET)]
    units: Annotated[int, Field(ge=1, le=limits.MAX_LSTM_UNITS)]
    device: Literal["cpu", "gpu"]


class TheorySettings(Section):
    states: Annotated[int, Field(ge=2, le=64)]
    order: Annotated[int, Field(ge=2, le=12)]
    steps: Annotated[int, Field(ge=10)]
    walks: Annotated[int, Field(ge=2)]
    seed: Seed

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        if self.states**self.order > limits.MAX_THEORY_WINDOWS:
            raise ValueError(f"states ^ order must be at most {limits.MAX_THEORY_WINDOWS:,}")
        if self.steps * self.walks > limits.MAX_THEORY_STEPS:
            raise ValueError(f"steps x walks must be at most {limits.MAX_THEORY_STEPS:,}")
        return self


class Settings(StudySettings):
    models: Distinct[Annotated[str, one_of(METHODS, "model", "own_models")]]
    own_models: dict[Name, OwnMethod]
    orders: Distinct[Order]
    order: Order
    seeds: Seeds
    folds: Count
    iterations: Annotated[float, Field(ge=0, le=limits.MAX_ITERATIONS, multiple_of=0.5)]
    recency_lags: Annotated[int, Field(ge=1, le=limits.MAX_ORDER)]
    lstm: LstmSettings
    train_items: Count
    accuracy_items: Count
    exclude_seen: bool
    theory: TheorySettings

    @model_validator(mode="after")
    def _has_models(self) -> Self:
        check_own("own_models", self.own_models, METHODS)
        if not (self.models or self.own_models):
            raise ValueError("models: list at least one")
        return self


def methods(settings: Settings) -> dict[str, Model]:
    """The models that run, by key."""
    files = {name: model.path for name, model in settings.own_models.items()}
    mine = [Model(*row) for row in own(files)]
    return {method.key: method for method in (*(METHODS[key] for key in settings.models), *mine)}
