"""Checks that the models of this package share."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from hmmlib.errors import ObservationError


class Immutable:
    def _set(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a model cannot be changed: make a new one with another {name}.")


def steps_of(obs: Any) -> list[Any]:
    """The observations as a list, one item a step."""
    if not isinstance(obs, Iterable) or isinstance(obs, str | Mapping | Set):
        raise ObservationError(
            f"the observations must be a list with one item a step, but got {obs!r:.60}."
        )
    if not (steps := list(obs)):
        raise ObservationError("there are no observations: give at least one.")
    return steps
