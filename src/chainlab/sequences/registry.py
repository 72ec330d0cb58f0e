"""Models by name, for the command line and for saved files.

The model NAME is in `baselines/NAME.py` or `NAME/model.py`, so adding one changes no list. Its
module is imported on first use.
"""

import importlib
import inspect
import os
from pathlib import Path

from chainlab import checks
from chainlab.errors import InputError
from chainlab.sequences import storage
from chainlab.sequences.estimator import Fit
from chainlab.sequences.model import Model

_HERE = Path(__file__).parent

MODELS = {
    **{f.parent.name: f"{f.parent.name}.model" for f in sorted(_HERE.glob("*/model.py"))},
    **{f.stem: f"baselines.{f.stem}" for f in sorted(_HERE.glob("baselines/[!_]*.py"))},
}
"""Each built-in model's name, and its module below `chainlab.sequences`."""


def create(name: str, **settings: object) -> Model:
    """An unfitted model of the class with this `name`, made with `settings`.

    Example:
        >>> create("kneser_ney", order=2)
        KneserNey(order=2)
    """
    checks.choice("model", name, MODELS)
    module = importlib.import_module(f"{__package__}.{MODELS[name]}")
    classes = (found for _, found in inspect.getmembers(module, inspect.isclass))
    model = next(c for c in classes if issubclass(c, Model) and vars(c).get("name") == name)
    model.check_names(settings)
    return model(**settings)


def load(path: str | os.PathLike[str]) -> Model:
    """The fitted model that `Model.save` wrote to `path`.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     create("recency").fit([["a", "b", "a"]]).save(f"{folder}/mine.model")
        ...     load(f"{folder}/mine.model").vocabulary
        ['a', 'b']
    """
    header, state = storage.read(path)
    try:
        numbers = {label: number for number, label in enumerate(header["labels"])}
        fit = Fit(numbers, state, header.get("reading", {}))
        return create(header["model"], **header["settings"])._adopt(fit)
    except InputError as error:
        raise InputError(f"{path}: a newer chainlab may have written this. {error}") from error
    except (KeyError, TypeError) as error:
        raise storage.damaged(path) from error
