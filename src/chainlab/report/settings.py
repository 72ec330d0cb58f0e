"""The config's `figures` section."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from chainlab.schema import Distinct, Section


def _colour(text: str) -> str:
    from matplotlib.colors import is_color_like  # slow to import, and most configs set no colour

    if not is_color_like(text):
        raise ValueError(f'"{text}" is no colour. Write one as "#1b9e77", in quotes, or as teal')
    return text


class FigureSettings(Section):
    width: Annotated[float, Field(ge=2, le=40)]
    titles: bool
    formats: Annotated[Distinct[Literal["pdf", "png", "svg"]], Field(min_length=1)]
    dpi: Annotated[int, Field(ge=50, le=1200)]
    colours: dict[str, Annotated[str, AfterValidator(_colour)]]
