"""A solution to each code exercise. `release` marks each against hmmlib, like a student's."""

import inspect
from typing import Any

import numpy as np

from hmmlib.exercises.programs.tasks import Task


def solution_cell(task: Task) -> str:
    """The instructor's answer cell, whose marked region nbgrader replaces with a stub."""
    body = inspect.getsource(globals()[task.name]).partition(":\n")[2]
    return (
        f"import numpy as np\n\n\ndef {task.name}({', '.join(task.parameters)}):\n"
        f"    ### BEGIN SOLUTION\n{body}    ### END SOLUTION"
    )


def forward(initial: Any, transition: Any, emission: Any, observations: Any) -> Any:
    alpha = [initial * emission[:, observations[0]]]
    for symbol in observations[1:]:
        alpha.append((alpha[-1] @ transition) * emission[:, symbol])
    return alpha


def backward(transition: Any, emission: Any, observations: Any) -> Any:
    beta = [np.ones(len(transition))]
    for symbol in observations[:0:-1]:
        beta.append(transition @ (emission[:, symbol] * beta[-1]))
    return beta[::-1]


def predict(belief: Any, transition: Any, steps: int) -> Any:
    return [belief @ np.linalg.matrix_power(transition, k) for k in range(steps + 1)]


def log_likelihood(initial: Any, transition: Any, emission: Any, observations: Any) -> Any:
    predicted, total = initial, 0.0
    for symbol in observations:
        joint = predicted * emission[:, symbol]
        total += np.log(joint.sum())
        predicted = (joint / joint.sum()) @ transition
    return total


def viterbi(initial: Any, transition: Any, emission: Any, observations: Any) -> Any:
    moves, emits = np.log(transition), np.log(emission)
    scores = [np.log(initial) + emits[:, observations[0]]]
    for symbol in observations[1:]:
        scores.append((scores[-1][:, None] + moves).max(axis=0) + emits[:, symbol])
    path = [scores[-1].argmax()]
    for column in scores[-2::-1]:
        path.append((column + moves[:, path[-1]]).argmax())
    return path[::-1]


def particle_filter(
    initial: Any, transition: Any, emission: Any, observations: Any, count: int, rng: Any
) -> Any:
    particles, beliefs = rng.choice(len(initial), count, p=initial), []
    for symbol in observations:
        weights = emission[particles, symbol]
        particles = rng.choice(particles, count, p=weights / weights.sum())
        beliefs.append(np.bincount(particles, minlength=len(initial)) / count)
        particles = (rng.random((count, 1)) < transition[particles].cumsum(axis=1)).argmax(axis=1)
    return beliefs
