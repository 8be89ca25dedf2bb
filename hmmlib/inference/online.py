"""Filtering as the observations arrive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.errors import ObservationError
from hmmlib.inference.solver import Solver, impossible_at
from hmmlib.models.observations import encode
from hmmlib.recursions import Stream


class OnlineFilter:
    """The belief about the current state, in the same memory however many steps have passed."""

    def __init__(self, solver: Solver) -> None:
        self._symbols = solver.parameters.symbols
        self._stream = Stream(solver.trellis)

    @property
    def belief(self) -> NDArray[np.float64]:
        """P(state now | observations so far). Before any, it is P(first state)."""
        return self._stream.belief.copy()

    @property
    def t(self) -> int:
        """How many observations it has taken in."""
        return self._stream.steps

    @property
    def log_likelihood(self) -> float:
        """log P(observations so far)."""
        return self._stream.log_likelihood

    def update(self, observation: Any) -> NDArray[np.float64]:
        """Takes in one symbol, or None, and returns the new belief. An error changes nothing."""
        try:
            seen = encode([observation], self._symbols)
        except ObservationError as error:
            message = str(error).replace("at position 1.", f"at step {self.t + 1}.")
            raise ObservationError(message) from None
        if not self._stream.extend(seen.codes):
            raise impossible_at(self.t + 1, seen[0])
        return self.belief

    def __repr__(self) -> str:
        return f"OnlineFilter(t={self.t}, belief={self.belief.round(6).tolist()})"
