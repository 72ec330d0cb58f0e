"""The config's `figures` section."""

from typing import Annotated, Literal

from pydantic import Field

from chainlab.schema import Distinct, Section


class FigureSettings(Section):
    width: Annotated[float, Field(ge=2, le=40)]
    titles: bool
    formats: Annotated[Distinct[Literal["pdf", "png", "svg"]], Field(min_length=1)]
    dpi: Annotated[int, Field(ge=50, le=1200)]
    colours: dict[str, str]
