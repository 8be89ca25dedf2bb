"""Data and pictures for beliefs about real numbers: bells, bands, ellipses and clouds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hmmlib.display import COLOURS, Picture, figure, plot

BLUE, ORANGE, GREEN = COLOURS[:3]
ELLIPSE = np.sqrt(-2 * np.log(0.05))  # this many standard deviations hold 95% of a 2-D Gaussian


def nile() -> tuple[list[int], list[int]]:
    """The years, and the flow at Aswan in each, in units of 10⁸ m³."""
    file = Path(__file__).parent.parent / "data" / "nile.csv"
    years, flow = np.loadtxt(file, int, delimiter=",", skiprows=1, unpack=True)
    return years.tolist(), flow.tolist()


def bells(**curves: tuple[float, float]) -> Picture:
    """A Gaussian for each (mean, variance)."""
    drawing, axes = figure(6.4, 2.2)
    for (name, (mean, variance)), style in zip(curves.items(), ["--", ":", "-"], strict=False):
        sd = variance**0.5
        x = mean + sd * np.linspace(-4, 4, 81)
        density = np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
        axes.plot(x, density, style, linewidth=2, label=name)
    axes.set(ylabel="density", xlabel="temperature (°C)", ylim=(0, None))
    axes.legend(frameon=False)
    return plot(drawing, f"Bell curves: {', '.join(curves)}. The last is the narrowest.")


def bands(years: Sequence[int], flow: Sequence[float | None], **beliefs: Any) -> Picture:
    """The readings, and each belief as its mean in a 95% band. A prediction starts at the end."""
    drawing, axes = figure(6.8, 2.9)
    axes.plot(years, np.array(flow, dtype=float), ".", color="#777", markersize=4, label="flow")
    for (name, belief), style in zip(beliefs.items(), ["-", "--", ":"], strict=False):
        x = np.arange(len(belief)) + (years[-1] if belief.kind == "predict" else years[0])
        mean, reach = belief.mean("level"), 1.96 * belief.sd("level")
        (line,) = axes.plot(x, mean, style, label=name)
        axes.fill_between(x, mean - reach, mean + reach, color=line.get_color(), alpha=0.18, lw=0)
    axes.set(xlabel="year", ylabel="10⁸ m³", ylim=(400, 1500))
    axes.legend(frameon=False, ncols=4, loc="upper right")
    return plot(
        drawing, f"The Nile's yearly flow, with its level and a band: {', '.join(beliefs)}."
    )


def outline(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Points on the ellipse that holds 95% of a two-dimensional Gaussian: coordinate × point."""
    angles = np.linspace(0, 2 * np.pi, 33)
    circle = np.array([np.cos(angles), np.sin(angles)])
    return mean[:, None] + ELLIPSE * np.linalg.cholesky(covariance) @ circle


def ellipses(truth: np.ndarray, readings: Sequence[Any], belief: Any) -> Picture:
    """A track in the plane, with the 95% ellipse of every second step."""
    drawing, axes = figure(6.8, 3.9)
    seen = np.array([reading for reading in readings if reading is not None])
    axes.plot(*truth[:, :2].T, "--", color="#222", linewidth=1, label="true path")
    axes.plot(*seen.T, "x", color=ORANGE, markersize=4, label="radar")
    axes.plot(*belief.means[:, :2].T, color=BLUE, label="estimate, 95% ellipses")
    for mean, covariance in zip(belief.means[::2], belief.covariances[::2], strict=True):
        axes.fill(*outline(mean[:2], covariance[:2, :2]), color=BLUE, alpha=0.15)
    low, high = truth[:, :2].min(axis=0) - (20, 30), truth[:, :2].max(axis=0) + (20, 65)
    axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    drawing.legend(frameon=False, ncols=3, loc="outside upper center")
    return plot(drawing, "A boat's path, radar readings, and the estimate inside its ellipses.")


def miss(positions: Any, truth: np.ndarray) -> float:
    """The root mean square distance from the true positions."""
    return float(np.sqrt(((np.asarray(positions)[:, :2] - truth[:, :2]) ** 2).sum(axis=1).mean()))


def ground(x: Any) -> Any:
    """The height in metres of a made-up range of hills, x km along a flight."""
    return 300 + 160 * np.sin(x / 4) + 70 * np.sin(x / 1.7) + 40 * np.sin(x / 11)


def clouds(steps: Iterable[Any], truth: np.ndarray, times: Sequence[int]) -> Picture:
    """The hills, and under them the particles' weight in each kilometre at some steps."""
    drawing, (top, *rest) = figure(6.4, 1.4 + 0.7 * len(times), nrows=len(times) + 1, sharex=True)
    x = np.linspace(0, 100, 201)
    top.fill_between(x, ground(x), color=GREEN, alpha=0.4, lw=0)
    top.set(ylabel="hills", yticks=[], xlim=(0, 100), ylim=(0, None))
    history = list(steps)
    for axes, t in zip(rest, times, strict=True):
        cloud = history[t - 1]
        axes.stairs(*np.histogram(cloud.particles, range(101), weights=cloud.weights), fill=True)
        axes.axvline(truth[t - 1], color=ORANGE, linestyle="--")
        axes.set(ylabel=f"t = {t}", yticks=[])
    rest[-1].set_xlabel("position (km); the dashed line is the truth")
    return plot(drawing, "Hills, and the particles' positions at some steps, beside the truth.")
