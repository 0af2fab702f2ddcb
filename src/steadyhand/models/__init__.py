"""Language models: providers, their wire formats, and the embedded model."""

from steadyhand.models.keys import scrub_keys
from steadyhand.models.model import Model, resolve
from steadyhand.models.providers import KEY_VARIABLES

__all__ = ["KEY_VARIABLES", "Model", "resolve", "scrub_keys"]
