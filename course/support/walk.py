"""A random walk between two walls."""

import numpy as np

from hmmlib import Chain
from hmmlib.display import Picture, figure, plot


def chain(right: float, wall: int) -> Chain:
    """It starts at 0, and its states are the positions from -wall to wall."""
    size = 2 * wall + 1
    transition = right * np.eye(size, k=1) + (1 - right) * np.eye(size, k=-1)
    transition[0, 0], transition[-1, -1] = 1 - right, right
    return Chain(np.eye(size)[wall], transition, range(-wall, wall + 1))


def picture(walk: Chain, steps: int) -> Picture:
    positions = np.array(walk.states, dtype=int)
    last = np.asarray(walk.predict([0], steps))[-1]
    drawing, (left, right) = figure(6.8, 2.8, ncols=2, sharey=True, width_ratios=[3, 1])
    for seed in range(5):
        left.plot(np.asarray(walk.sample(steps + 1, seed), dtype=int), linewidth=1.2)
    left.set(xlabel="step", ylabel="position")
    right.stairs(
        last, np.append(positions, positions[-1] + 1) - 0.5, orientation="horizontal", fill=True
    )
    spread = np.sqrt(last @ (positions - last @ positions) ** 2)
    right.set_xlabel("probability")
    right.set_title(f"standard deviation {spread:.1f}", fontsize=10)
    return plot(
        drawing, f"Five walks of {steps} steps. The last position's spread is {spread:.1f}."
    )
