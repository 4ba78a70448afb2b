"""Models by name, and from their stored form."""

import json
from typing import Any

from idealpy.errors import ModelError, check_option
from idealpy.models.alienation import Alienation
from idealpy.models.base import Model
from idealpy.models.binary import Binary
from idealpy.models.competing_principals import CompetingPrincipals
from idealpy.models.compositional import Compositional
from idealpy.models.dynamics import AR1, RandomWalk, Spline
from idealpy.models.hurdle import Hurdle
from idealpy.models.indifference import Indifference
from idealpy.models.ordinal import Ordinal
from idealpy.models.priors import LKJ, Gamma, HalfT, Normal, PositiveNormal, Uniform

VOTE_MODELS = {model.name: model for model in (Binary, Ordinal, Hurdle, Indifference, Alienation, CompetingPrincipals)}
_CLASSES: dict[str, Any] = {
    part.__name__: part
    for part in (
        *VOTE_MODELS.values(),
        Compositional,
        RandomWalk,
        AR1,
        Spline,
        Normal,
        PositiveNormal,
        Uniform,
        HalfT,
        Gamma,
        LKJ,
    )
}


def as_model(model: Model | str) -> Model:
    if isinstance(model, str):
        check_option("model", model.lower(), VOTE_MODELS)
        return VOTE_MODELS[model.lower()]()
    if not isinstance(model, Model):
        raise ModelError(f"The model must be like ip.Hurdle(), with its parentheses, or a name; not {model!r}.")
    return model


def from_json(text: str) -> Any:
    def decode(part: dict[str, Any]) -> Any:
        return _CLASSES[part.pop("class")](**part) if part.get("class") in _CLASSES else part

    return json.loads(text, object_hook=decode)
