"""A made-up town, and a traveller in it: goal → trip segment → mode → position → GPS reading."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from hmmlib import Network, Variable

COLUMNS, ROWS = "abcdefghijk", 5
CORNERS = {f"{letter}{y + 1}": (x, y) for x, letter in enumerate(COLUMNS) for y in range(ROWS)}
NAMES = {corner: name for name, corner in CORNERS.items()}

HOME = "a1"
STOPS = {"stop A": "b3", "stop B": "f3", "stop C": "j3"}
GOALS = {"work": "k5", "friend": "k1", "doctor": "g1", "café": "c5"}
HABITS = {"work": 0.4, "friend": 0.2, "doctor": 0.1, "café": 0.3}
PLANS = {
    "work": ["walk to stop A", "ride to stop C", "walk to work"],
    "friend": ["walk to stop A", "ride to stop C", "walk to friend"],
    "doctor": ["walk to stop A", "ride to stop B", "walk to doctor"],
    "café": ["walk to café"],
}
SEGMENTS = sorted({segment for plan in PLANS.values() for segment in plan})
MODES = ["foot", "waiting", "bus"]


def end_of(segment: str) -> str:
    return (STOPS | GOALS)[segment.partition(" to ")[2]]


def next_segment(goal: str, segment: str, position: str) -> dict[str, float]:
    """Follow the plan. After a change of mind, get off at the stop if on the bus, and walk."""
    plan, finished = PLANS[goal], position == end_of(segment)
    if segment in plan[:-1]:
        return {plan[plan.index(segment) + finished]: 1}
    return {segment if segment.startswith("ride") and not finished else plan[-1]: 1}


def next_mode(segment: str, mode: str) -> dict[str, float]:
    if segment.startswith("walk"):
        return {"foot": 1}
    return {"foot": {"waiting": 1.0}, "waiting": {"waiting": 0.5, "bus": 0.5}}.get(mode, {"bus": 1})


def next_position(segment: str, mode: str, position: str) -> dict[str, float]:
    """The bus covers two blocks a step. A walker covers one, and may dawdle or stray."""
    (x, y), end = CORNERS[position], CORNERS[end_of(segment)]
    if mode == "waiting" or (x, y) == end:
        return {position: 1}
    if mode == "bus":
        return {NAMES[min(x + 2, end[0]), y]: 1}
    around = [c for c in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1), (x, y)] if c in NAMES]
    nearer = [c for c in around if math.dist(c, end) < math.dist((x, y), end)]
    chances: Any = Counter({NAMES[corner]: 0.15 / len(around) for corner in around})
    chances.update({NAMES[corner]: 0.85 / len(nearer) for corner in nearer})
    return chances


def gps(error: float) -> np.ndarray:
    """P(reading | position): a bell around the true corner, `error` blocks wide."""
    places = np.array(list(CORNERS.values()))
    bell = np.exp(-((places[:, None] - places) ** 2).sum(axis=2) / (2 * error**2))
    return bell / bell.sum(axis=1, keepdims=True)


@cache
def network(gps_error: float = 0.6, change_of_mind: float = 0.01, goal: str = "") -> Network:
    """The traveller's model. With `goal`, they always set out for that one."""

    def next_goal(old: str) -> dict[str, float]:
        return dict.fromkeys(GOALS, change_of_mind / (len(GOALS) - 1)) | {old: 1 - change_of_mind}

    corners = list(CORNERS)
    variables = [
        Variable("Goal", list(GOALS), ["Goal[t-1]"], next_goal, {goal: 1} if goal else HABITS),
        Variable(
            "Segment",
            SEGMENTS,
            ["Goal", "Segment[t-1]", "Position[t-1]"],
            next_segment,
            initial=lambda goal: {PLANS[goal][0]: 1},
        ),
        Variable("Mode", MODES, ["Segment", "Mode[t-1]"], next_mode, lambda _: {"foot": 1}),
        Variable(
            "Position",
            corners,
            ["Segment", "Mode", "Position[t-1]"],
            next_position,
            initial=lambda *_: {HOME: 1},
        ),
        Variable("GPS", corners, ["Position"], gps(gps_error)),
    ]
    return Network(variables, observed=["GPS"], title="A traveller in a made-up town")


def trip(goal: str, gps_error: float = 0.6, seed: int = 0, steps: int = 15) -> dict[str, list[str]]:
    """A simulated trip from home: every variable, at every step. Whoever arrives early stays."""
    drawn = network(gps_error, 0, goal).sample(steps, seed)
    return {name: list(values) for name, values in drawn.items()}


def read_gps(positions: Sequence[str], gps_error: float = 0.6, seed: int = 0) -> list[str]:
    """Simulated readings along any route."""
    random, corners = np.random.default_rng(seed), list(CORNERS)
    rows = gps(gps_error)[[corners.index(position) for position in positions]]
    return [corners[random.choice(len(corners), p=row)] for row in rows]
