"""Learning from observations alone: count what the model expects, re-estimate, and repeat."""

import math
import time
from collections.abc import Generator
from contextlib import closing
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from hmmlib.hmm import HMM
from hmmlib.inference.solver import whole_number
from hmmlib.models.batches import encode_each, several
from hmmlib.recursions import Counts, Trellis
from hmmlib.tables.values import Floats

MAX_ITERATIONS = 1_000_000
QUIET_SECONDS = 10


class Training(NamedTuple):
    model: HMM
    log_likelihoods: list[float]
    """Of all the sequences: under the starting model, and then after each iteration."""
    converged: bool
    """Whether it stopped because an iteration gained less than the tolerance."""


def baum_welch(
    model: HMM,
    sequences: Any,
    iterations: int = 100,
    tolerance: float = 1e-4,
    *,
    progress: bool | None = None,
) -> Training:
    """Improves a model on a list of sequences, or on one.

    It stops when an iteration raises the log-likelihood by less than `tolerance`; 0 runs them all.
    A probability of 0 stays 0, and a state that is never visited or left keeps its row. A model
    with a prior comes back with the initial probabilities that were learned.

    A progress bar appears once training has lasted a while, unless `progress` says yes or no.
    """
    iterations = whole_number(iterations, "iterations", 0, MAX_ITERATIONS)
    if not (isinstance(tolerance, Real) and tolerance >= 0):
        raise ValueError(f"the tolerance must be a number, 0 or more, not {tolerance!r}.")
    seen, bounds = encode_each(several(sequences, model.symbols), model.symbols)
    trellis = best = model.solver.trellis
    curve: list[float] = []
    converged = False
    with closing(_rounds(iterations, curve, progress)) as rounds:
        for done in rounds:
            if done < iterations:
                logs, counts = trellis.count(seen.codes, bounds)
            else:
                logs = trellis.log_likelihoods(seen.codes, bounds)
            model.solver.require_each_possible(logs, seen, bounds)
            total, before = float(logs.sum()), curve[-1] if curve else -math.inf
            # At the top of a hill, rounding can cost a last digit: the best model so far is kept.
            if total >= before:
                best = trellis
            curve.append(max(total, before))
            converged = curve[-1] - before < tolerance
            if converged or done == iterations:
                break
            trellis = reestimated(trellis, counts)
    if best is not model.solver.trellis:
        initial, transition, evidence = best.tables
        model = HMM(initial, transition, evidence.T, model.states, model.symbols)
    return Training(model, curve, converged)


def reestimated(trellis: Trellis, counts: Counts) -> Trellis:
    """The M step: each probability becomes its share of the expected counts."""
    initial, transition, evidence = trellis.tables
    return Trellis(
        shares(counts.starts, initial),
        shares(counts.moves, transition),
        shares(counts.sightings.T, evidence.T).T,
    )


def shares(counts: Floats, otherwise: Floats) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=otherwise.copy(), where=totals > 0)


def _rounds(
    iterations: int, curve: list[float], progress: bool | None
) -> Generator[int, None, None]:
    """Counts from 0 to `iterations`, showing progress if asked, or once training has been slow."""
    started, done = time.process_time(), 0
    while done <= iterations and not progress:
        yield done
        done += 1
        if progress is None and time.process_time() - started > QUIET_SECONDS:
            break
    from tqdm import tqdm

    with tqdm(desc="Baum-Welch", total=iterations, initial=done, leave=False) as bar:
        for number in range(done, iterations + 1):
            yield number
            bar.set_postfix_str(f"log-likelihood {curve[-1]:.4f}", refresh=False)
            bar.update()
