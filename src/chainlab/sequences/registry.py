"""Models by name, for the command line, the config and saved files."""

import dataclasses
import os
import pkgutil
from typing import Any

from chainlab import checks
from chainlab.errors import InputError, nearest
from chainlab.sequences import storage
from chainlab.sequences.model import Model

# A model's module is imported on first use, so that a job pays only for its own.
MODELS = {
    "lamp": "chainlab.sequences.lamp.model:Lamp",
    "first_order": "chainlab.sequences.lamp.model:FirstOrder",
    "ngram": "chainlab.sequences.baselines.ngram:NGram",
    "kneser_ney": "chainlab.sequences.baselines.ngram:KneserNey",
    "recency": "chainlab.sequences.baselines.recency:Recency",
    "lstm": "chainlab.sequences.baselines.lstm:Lstm",
    "blend": "chainlab.sequences.blend.model:Blend",
}


def create(name: str, **settings: Any) -> Model:
    """An unfitted model."""
    checks.choice("model", name, list(MODELS))
    model = pkgutil.resolve_name(MODELS[name])
    valid = [field.name for field in dataclasses.fields(model) if field.init]
    for setting in settings:
        if setting not in valid:
            raise InputError(
                f'The model "{name}" has no setting "{setting}". {nearest(setting, valid)}'
            )
    return model(**settings)


def load(path: str | os.PathLike[str]) -> Model:
    """The model that `Model.save` wrote."""
    header, state = storage.read(path)
    try:
        return create(header["model"], **header["settings"])._adopt(header["labels"], state)
    except InputError as error:
        raise InputError(f"{path}: a newer chainlab may have written this. {error}") from error
    except (KeyError, TypeError) as error:
        raise storage.damaged(path) from error
