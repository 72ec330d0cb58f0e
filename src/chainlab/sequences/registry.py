"""Models by name, for the command line, the config and saved files."""

import dataclasses
import os
from typing import Any

from chainlab.errors import InputError, nearest
from chainlab.sequences import limits, storage
from chainlab.sequences.blend import Blend
from chainlab.sequences.lamp import FirstOrder, Lamp
from chainlab.sequences.lstm import Lstm
from chainlab.sequences.model import Model
from chainlab.sequences.ngram import KneserNey, NGram
from chainlab.sequences.recency import Recency

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (Lamp, FirstOrder, NGram, KneserNey, Recency, Lstm, Blend)
}


def create(name: str, **settings: Any) -> Model:
    """An unfitted model."""
    limits.check_choice("model", name, list(MODELS))
    valid = [field.name for field in dataclasses.fields(MODELS[name]) if field.init]
    for setting in settings:
        if setting not in valid:
            raise InputError(
                f'The model "{name}" has no setting "{setting}". {nearest(setting, valid)}'
            )
    return MODELS[name](**settings)


def load(path: str | os.PathLike[str]) -> Model:
    """The model that `Model.save` wrote."""
    header, state = storage.read(path)
    try:
        return create(header["model"], **header["settings"])._adopt(header["labels"], state)
    except InputError as error:
        raise InputError(f"{path}: a newer chainlab may have written this. {error}") from error
    except (KeyError, TypeError) as error:
        raise storage.damaged(path) from error
