"""Whole tables for one sequence, in numbers that cannot underflow: fractions, or `Wide`."""

import numpy as np

from hmmlib.recursions import tasks
from hmmlib.recursions.arithmetic import empty, solve
from hmmlib.recursions.messages import Array, Model


def table(kind: str, model: Model, codes: Array, last: int | None = None) -> Array:
    """The table "alpha", "beta", "alpha_star", "filter" or "smooth", for checked codes.

    Of "alpha" and "filter", one may ask for the `last` rows alone.
    """
    numbers = empty(model, last or len(codes), model.size)
    task, *others = {
        "alpha": (tasks.filtering, False),
        "filter": (tasks.filtering, True),
        "beta": (tasks.looking_back,),
        "smooth": (tasks.smoothing, None),
        "alpha_star": (tasks.decoding, np.empty(len(codes), np.int64)),
    }[kind]
    solve(task, model, codes, np.array([0, len(codes)], np.int64), numbers, *others)  # type: ignore[arg-type]
    return numbers
