"""The forward recursion on observations that arrive a few at a time, in constant memory."""

import math
from typing import Any

import numpy as np

from hmmlib.recursions import tasks
from hmmlib.recursions.arithmetic import as_floats, empty, solve
from hmmlib.recursions.messages import Array, Model
from hmmlib.recursions.trellis import Trellis
from hmmlib.recursions.wide import widen


class Stream:
    """Keeps only the latest belief, and the prediction that the next observation starts from."""

    def __init__(self, trellis: Trellis) -> None:
        self.trellis = trellis
        self.model = trellis.quickest
        self.steps = 0
        self.log_likelihood = 0.0
        self.belief = trellis.tables[0]

    def extend(self, codes: Any, expected_steps: int | None = None) -> bool:
        """Takes in more steps. If they are impossible, it returns False and changes nothing."""
        # One step more, with no observation, ends the table with the prediction.
        blank = np.array([self.trellis.missing], np.min_scalar_type(self.trellis.missing))
        codes, bounds = self.trellis.checked(np.concatenate([codes, blank]), None)

        def attempt(model: Model) -> tuple[Model, float, Array]:
            table = empty(model, 2, model.size)
            logs = solve(tasks.filtering, model, codes, bounds, table, True, steps=expected_steps)
            return model._replace(initial=table[1]), float(logs[0]), as_floats(table[0])

        model, log, belief = attempt(self.model)
        if math.isnan(log):
            model, log, belief = attempt(
                self.trellis.wide._replace(initial=widen(self.model.initial))
            )
        if log == -math.inf:
            return False
        self.model, self.belief = model, belief
        self.steps += len(codes) - 1
        self.log_likelihood += log
        return True
