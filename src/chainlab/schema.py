"""Checking settings against a pydantic model, with errors that name the key and the cure."""

import re
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from chainlab.errors import InputError, nearest

Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A block of the config. Unknown keys are refused; "1e10" and "5" are read as numbers."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @field_validator("*", mode="before")
    @classmethod
    def _whole_numbers(cls, value: object, info: ValidationInfo) -> object:
        """YAML leaves 1e6 as text, which pydantic refuses as an int, and it takes `true` for 1."""
        field = cls.model_fields.get(str(info.field_name))
        if isinstance(value, str | bool) and field and int in _parts(field.annotation):
            if isinstance(value, bool):
                raise ValueError("should be a number")
            if re.fullmatch(r"\d+(\.\d*)?[eE]\+?\d+", value):
                return float(value)
        return value


def _safe(name: str) -> str:
    if not (name[:1].isalnum() and all(c.isalnum() or c in "._-" for c in name)):
        raise ValueError(
            "a name becomes a file name, so it starts with a letter or digit and holds only "
            'letters, digits, ".", "_" and "-"'
        )
    if len(name) > 60:
        raise ValueError("a name has at most 60 characters")
    return name


def _distinct(items: list[Item]) -> list[Item]:
    for place, item in enumerate(items):
        if item in items[:place]:
            raise ValueError(f"{item} is listed twice")
    return items


Name = Annotated[str, AfterValidator(_safe)]
Distinct = Annotated[list[Item], AfterValidator(_distinct)]


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in typing.get_args(annotation):
        yield from _parts(argument)


def _keys_beside(model: type[BaseModel], location: tuple[Any, ...]) -> list[str]:
    for key in location[:-1]:
        if key in model.model_fields:
            parts = _parts(model.model_fields[key].annotation)
            model = next((part for part in parts if hasattr(part, "model_fields")), model)
    return list(model.model_fields)


def _cause(model: type[BaseModel], error: Any) -> str:
    if error["type"] == "extra_forbidden":
        return f"unknown key. {nearest(error['loc'][-1], _keys_beside(model, error['loc']))}"
    if error["type"] == "literal_error":
        choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f'"{error["input"]}" is not a valid choice. {nearest(error["input"], choices)}'
    if error["type"] == "missing":
        return "this key is required."
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
    given = "" if isinstance(error["input"], Mapping | list) else f" (got {error['input']!r})"
    return cause + given + ("" if (cause + given).endswith("?") else ".")


def check(model: type[Model], values: object, *place: str) -> Model:
    """`values` as a `model`, or an InputError with a line for each mistake under `place`."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        lines = [
            ".".join(str(key) for key in (*place, *error["loc"]) if key != "[key]")
            + f": {_cause(model, error)}"
            for error in failure.errors()
        ]
        raise InputError("\n".join(lines)) from None
