"""The town's map, and the beliefs about a trip through it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmlib.display import COLOURS, Picture, figure, plot

from .town import COLUMNS, CORNERS, GOALS, HOME, ROWS, STOPS


def draw_town(axes: Any) -> None:
    axes.set(aspect="equal", xlim=(-0.7, len(COLUMNS) - 0.3), ylim=(-0.8, ROWS - 0.2))
    axes.set_xticks(range(len(COLUMNS)), list(COLUMNS))
    axes.set_yticks(range(ROWS), map(str, range(1, ROWS + 1)))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.vlines(range(len(COLUMNS)), 0, ROWS - 1, "#ddd", zorder=0)
    axes.hlines(range(ROWS), 0, len(COLUMNS) - 1, "#ddd", zorder=0)
    stops = np.array([CORNERS[corner] for corner in STOPS.values()])
    axes.plot(*stops.T, "-s", color="#bbb", linewidth=5, markersize=10, zorder=1)
    colours = dict(zip(GOALS, COLOURS, strict=False))
    for name, corner in (GOALS | STOPS | {"home": HOME}).items():
        x, y = CORNERS[corner]
        if name not in STOPS:
            axes.plot(x, y, "s", color=colours.get(name, "#666"), markersize=11, zorder=1)
        axes.text(x, y + (-0.5 if y == 0 else 0.42), name, ha="center", va="center")


def draw_readings(axes: Any, readings: Sequence[str | None]) -> None:
    seen = np.array([CORNERS[reading] for reading in readings if reading]).reshape(-1, 2)
    axes.plot(*seen.T, "x:", color="#222", linewidth=1, label="GPS readings")


def show_map(readings: Sequence[str | None] = ()) -> Picture:
    drawing, axes = figure(6.4, 3.2)
    draw_town(axes)
    draw_readings(axes, readings)
    places = ", ".join(f"{name} at {at}" for name, at in ({"home": HOME} | STOPS | GOALS).items())
    trace = " Crosses mark the GPS readings." if readings else ""
    return plot(drawing, f"A grid of streets with one bus line: {places}.{trace}")


def draw_beliefs(axes: Any, beliefs: Any, title: str, until: int) -> None:
    for state, column, marker in zip(beliefs.states, np.asarray(beliefs).T, "os^D", strict=False):
        axes.plot(beliefs.times[:until], column[:until], marker=marker, markersize=4, label=state)
    axes.set(title=title, xlabel="t", xlim=(0.5, len(beliefs) + 0.5), ylim=(-0.04, 1.04))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def show_beliefs(**tables: Any) -> Picture:
    """One panel for each table of beliefs, under its keyword as a title."""
    drawing, grid = figure(6.4, 0.4 + 1.7 * len(tables), nrows=len(tables), squeeze=False)
    titles = [name.replace("_", " ") for name in tables]
    for axes, title, beliefs in zip(grid[:, 0], titles, tables.values(), strict=True):
        draw_beliefs(axes, beliefs, title, len(beliefs))
    return plot(drawing, f"The probability of each value as the trip unfolds: {'; '.join(titles)}.")


def show_trip(readings: Sequence[str | None], beliefs: Any, t: int) -> Picture:
    """The map at step t, with the belief about the position, above the belief about the goal."""
    drawing, (above, below) = figure(6.4, 4.9, nrows=2, height_ratios=[2, 1])
    draw_town(above)
    here = np.asarray(beliefs["Position"])[t - 1]
    places = np.array(list(CORNERS.values()))[here > 0.005]
    above.scatter(
        *places.T,
        s=700 * here[here > 0.005],
        color=COLOURS[5],
        alpha=0.7,
        label="belief about the position",
    )
    draw_readings(above, readings[:t])
    legend: Any = drawing.legend(loc="outside upper center", ncols=2, frameon=False)
    legend.legend_handles[0].set_sizes([90])
    draw_beliefs(below, beliefs["Goal"], f"belief about the goal, up to t = {t}", t)
    for step, reading in enumerate(readings, 1):
        if reading is None:
            below.axvspan(step - 0.5, step + 0.5, color="#eee", linewidth=0, zorder=0)
    best = beliefs["Goal"].states[np.asarray(beliefs["Goal"])[t - 1].argmax()]
    return plot(drawing, f"The trip up to step {t}. The likeliest goal is {best}.")
