"""The top-k study's section of the config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from chainlab.schema import Distinct, Name, Section
from chainlab.studies.topk.methods import METHODS, Sampler
from chainlab.topk import limits
from chainlab.workflow.methods import own
from chainlab.workflow.study import AsList, OwnMethod, Seeds, StudySettings, check_own, one_of

K = Annotated[int, Field(ge=1, le=limits.MAX_K)]
Estimator = Literal["exact", "equation3", "equation5"]


class OwnSampler(OwnMethod):
    weighted: bool = False


class Override(Section):
    k: K | None = None
    lowest: bool | None = None
    sample: bool | None = None


class Ranking(Section):
    generated: Distinct[Name]
    sequences: Annotated[int, Field(ge=1, le=limits.MAX_SEQUENCES)]
    objects: Annotated[int, Field(ge=1, le=200)]
    level: Annotated[float, Field(gt=0, lt=1)]


class Growth(Section):
    n: Annotated[Distinct[Annotated[int, Field(ge=1, le=1_000_000)]], Field(min_length=2)]
    k: Annotated[Distinct[K], Field(min_length=2)]
    steps: Annotated[int, Field(ge=100, le=1_000_000)]

    @model_validator(mode="after")
    def _enough_objects(self) -> Self:
        if max(self.k) > min(self.n):
            raise ValueError(f"k reaches {max(self.k)}, but n starts at {min(self.n)}")
        return self


class Distance(Section):
    chains: Annotated[int, Field(ge=100, le=1_000_000)]
    steps: Annotated[int, Field(ge=1, le=100_000)]


class Settings(StudySettings):
    k: K
    lowest: bool
    per_dataset: dict[Name, Override]
    time_limit: Annotated[float, Field(gt=0)]
    ranking: Ranking
    samplers: Distinct[Annotated[str, one_of(METHODS, "sampler", "own_samplers")]]
    own_samplers: dict[Name, OwnSampler]
    seeds: Seeds
    chains: Annotated[int, Field(ge=2, le=limits.MAX_CHAINS)]
    steps: Annotated[int, Field(ge=2, le=limits.MAX_STEPS)]
    beta: Annotated[float, Field(gt=0)]
    estimator: Annotated[Distinct[Estimator], Field(min_length=1), AsList]
    samples: Annotated[int, Field(ge=1, le=limits.MAX_SAMPLES)]
    growth: Growth
    distance: Distance

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_own("own_samplers", self.own_samplers, METHODS)
        if self.chains * self.steps > limits.MAX_STEPS:
            raise ValueError(f"chains x steps must be at most {limits.MAX_STEPS:,}")
        return self


def methods(settings: Settings) -> dict[str, Sampler]:
    """The samplers that run, by key."""
    files = {name: sampler.path for name, sampler in settings.own_samplers.items()}
    mine = [Sampler(*row, weighted=settings.own_samplers[row[0]].weighted) for row in own(files)]
    return {method.key: method for method in (*(METHODS[key] for key in settings.samplers), *mine)}
