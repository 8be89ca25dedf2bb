"""A robot that wanders through a maze, with four unreliable wall sensors."""

import itertools
from functools import cache
from typing import Any

import numpy as np

from hmmlib import HMM
from hmmlib.display import COLOURS, Picture, figure, plot

PLAN = """
.....#......#..
.###.#.##.#...#
.#.....#..###..
.#.###.#.#....#
...#.....#.##..
"""
WALLS = np.array([[square == "#" for square in line] for line in PLAN.split()])
SQUARES = {f"{row},{column}": (row, column) for row, column in np.argwhere(~WALLS).tolist()}
SIDES = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}


@cache
def model(sensor_error: float = 0.05) -> HMM:
    """The robot steps to any free neighbour. The symbol "N-S-" reports walls north and south."""
    places = np.array(list(SQUARES.values()))
    offsets = places[None, :] - places[:, None]
    neighbours = np.array([(offsets == side).all(axis=2) for side in SIDES.values()])
    moves = neighbours.any(axis=0)
    walls = neighbours.sum(axis=2).T == 0
    reports = np.array(list(itertools.product([True, False], repeat=len(SIDES))))
    emission = np.where(walls[:, None] == reports, 1 - sensor_error, sensor_error).prod(axis=2)
    symbols = ["".join(np.where(report, list(SIDES), "-")) for report in reports]
    anywhere = np.full(len(places), 1 / len(places))
    return HMM(anywhere, moves / moves.sum(axis=1, keepdims=True), emission, SQUARES, symbols)


def show(robot: str, **beliefs: Any) -> Picture:
    """The maze once for each belief, with a disc whose area is the probability of each square."""
    drawing, grid = figure(4 * len(beliefs), 1.75, ncols=len(beliefs), squeeze=False)
    rows, columns = np.array(list(SQUARES.values())).T
    for axes, (title, belief) in zip(grid[0], beliefs.items(), strict=True):
        walls = np.argwhere(WALLS)
        axes.bar(walls[:, 1], 1, 1, walls[:, 0] - 0.5, color="#aaa")
        shown = np.asarray(belief) > 0.001
        axes.scatter(columns[shown], rows[shown], 600 * belief[shown], COLOURS[0], linewidths=0)
        axes.plot(
            *SQUARES[robot][::-1], "s", markersize=16, fillstyle="none", color=COLOURS[1], mew=2
        )
        axes.set(aspect="equal", xticks=[], yticks=[], title=title.replace("_", " "))
        axes.set(xlim=(-0.5, WALLS.shape[1] - 0.5), ylim=(WALLS.shape[0] - 0.5, -0.5))
        axes.spines[:].set(visible=True, color="#aaa", linewidth=3)
    return plot(drawing, "A maze. A frame marks the robot, and discs where it believes it is.")
