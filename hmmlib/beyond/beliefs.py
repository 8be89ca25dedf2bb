"""What the models of this package believe at each step, shown with time across."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hmmlib.beyond.kalman_recursions import Array
from hmmlib.models.parameters import name_of
from hmmlib.models.probabilities import listed
from hmmlib.numerals import NumberFormat
from hmmlib.tables.grid import Cell, Grid
from hmmlib.tables.layout import GAP, MAX_COLUMNS, MAX_ROWS, abridged
from hmmlib.words import say


class Shown:
    """Displays as its grid."""

    def grid(self) -> Grid:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.grid().text()

    def _repr_html_(self) -> str:
        return self.grid().html()


@dataclass(frozen=True, eq=False, repr=False)
class OverTime(Shown):
    """`kind` is filter, smooth, predict or particles. Time is t from 1, or k from 0 in predict."""

    kind: str
    states: tuple[str, ...]
    array: Array

    @property
    def times(self) -> range:
        first = 0 if self.kind == "predict" else 1
        return range(first, first + len(self))

    def _row(self, state: object) -> int:
        if name_of(state) not in self.states:
            raise KeyError(f"this table has no row {state!r}. Its rows are {listed(self.states)}.")
        return self.states.index(name_of(state))

    def _column(self, t: int) -> int:
        if t not in self.times:
            raise IndexError(
                f"this table has no column {t!r}. "
                f"Its columns go from {self.times[0]} to {self.times[-1]}."
            )
        return self.times.index(t)

    def _grid(self, rows: Sequence[str], entry: Callable[[int, int], str], most: int) -> Grid:
        down, across = abridged(range(len(rows)), MAX_ROWS), abridged(self.times, most)
        clock = "k" if self.kind == "predict" else "t"
        return Grid(
            say(f"beyond.{self.kind}", "en"),
            [[clock, *(GAP if t is None else str(t) for t in across)]],
            [GAP if i is None else rows[i] for i in down],
            [[Cell(GAP if i is None or t is None else entry(i, t)) for t in across] for i in down],
        )

    def __len__(self) -> int:
        return len(self.array)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype=dtype, copy=copy)


class Beliefs(OverTime):
    """One distribution a step. `numpy.asarray(beliefs)` is time × state."""

    def at(self, state: object, t: int) -> float:
        return float(self.array[self._column(t), self._row(state)])

    def grid(self) -> Grid:
        def entry(i: int, t: int) -> str:
            # A float's last bits vary between machines, and must not decide a rounding.
            return NumberFormat(4)(float(f"{self.at(self.states[i], t):.11e}"))

        return self._grid(self.states, entry, MAX_COLUMNS)


class Marginals(Shown, Mapping[str, Beliefs]):
    """The beliefs about each variable of a network, by its name."""

    def __init__(self, beliefs: Mapping[str, Beliefs]) -> None:
        self._beliefs = dict(beliefs)

    def __getitem__(self, name: str) -> Beliefs:
        if name_of(name) not in self._beliefs:
            raise KeyError(f"there is no variable {name!r}, only {listed(list(self))}.")
        return self._beliefs[name_of(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._beliefs)

    def __len__(self) -> int:
        return len(self._beliefs)

    def grid(self) -> Grid:
        grids = {name: beliefs.grid() for name, beliefs in self.items()}
        first = next(iter(grids.values()))
        labels = [f"{name} = {label}" for name, grid in grids.items() for label in grid.labels]
        cells = [row for grid in grids.values() for row in grid.cells]
        return Grid(first.caption, first.headers, labels, cells)


class Normal(NamedTuple):
    mean: float
    sd: float

    def __repr__(self) -> str:
        if not 1e-9 < self.sd < 1e9:
            return f"{self.mean:.6g} ± {self.sd:.3g}"
        decimals = max(0, 2 - int(np.floor(np.log10(self.sd) + 1e-9)))
        return f"{self.mean:z.{decimals}f} ± {self.sd:.{decimals}f}"


@dataclass(frozen=True, eq=False, repr=False)
class Gaussians(OverTime):
    """Beliefs about real numbers. `means` is time × state, `covariances` time × state × state."""

    covariances: Array

    @property
    def means(self) -> Array:
        return self.array

    def mean(self, state: object) -> Array:
        """The best guess for one state variable, at every step."""
        return self.means[:, self._row(state)]

    def sd(self, state: object) -> Array:
        """The standard deviation of one state variable, at every step."""
        i = self._row(state)
        return np.sqrt(np.maximum(self.covariances[:, i, i], 0))

    def at(self, state: object, t: int) -> Normal:
        i, column = self._row(state), self._column(t)
        variance = max(float(self.covariances[column, i, i]), 0)
        return Normal(float(self.means[column, i]), variance**0.5)

    def grid(self) -> Grid:
        return self._grid(self.states, lambda i, t: repr(self.at(self.states[i], t)), 8)
