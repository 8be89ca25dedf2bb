"""A float with an exponent of its own, for probabilities that no float can hold."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

BITS = 256
BASE = 2.0**BITS
SMALL = 2.0**-BITS


class Wide(NamedTuple):
    """The number mantissa × BASE^exponent, where SMALL < mantissa ≤ 1.

    The exponent comes first, and is -∞ for zero, so that tuples compare as the numbers do.
    """

    exponent: float
    mantissa: float

    def __add__(self, other: "Wide") -> "Wide":  # type: ignore[override]
        high, low = (self, other) if self.exponent >= other.exponent else (other, self)
        gap = high.exponent - low.exponent
        if gap == 0:
            return carry(high.exponent, high.mantissa + low.mantissa)
        if gap == 1:
            return carry(high.exponent, high.mantissa + low.mantissa * SMALL)
        return high

    def __mul__(self, other: "Wide") -> "Wide":  # type: ignore[override]
        exponent, mantissa = self.exponent + other.exponent, self.mantissa * other.mantissa
        if 0 < mantissa <= SMALL:
            return Wide(exponent - 1, mantissa * BASE)
        return Wide(exponent, mantissa)

    def __truediv__(self, other: "Wide") -> "Wide":
        return carry(self.exponent - other.exponent, self.mantissa / other.mantissa)


def carry(exponent: float, mantissa: float) -> Wide:
    if mantissa > 1:
        return Wide(exponent + 1, mantissa * SMALL)
    return Wide(exponent, mantissa)


WIDE = np.dtype([("exponent", float), ("mantissa", float)])


def widen(floats: ArrayLike) -> NDArray:
    """An array of floats as an array of dtype WIDE."""
    floats = np.asarray(floats, float)
    fraction, power = np.frexp(floats)
    exponent = -((-power + (fraction == 0.5)) // BITS)
    wides = np.empty(floats.shape, WIDE)
    wides["mantissa"] = np.ldexp(floats, -BITS * exponent)
    wides["exponent"] = np.where(floats > 0, exponent, -np.inf)
    return wides


def nearest_floats(wides: NDArray) -> NDArray[np.float64]:
    exponents, mantissas = wides["exponent"], wides["mantissa"]
    floats = mantissas * (exponents == 0)
    others = (exponents != 0) & (exponents > -5)  # ldexp is slow, and few entries need it
    floats[others] = np.ldexp(mantissas[others], BITS * exponents[others].astype(np.int32))
    return floats


def logarithms(wides: NDArray) -> NDArray[np.float64]:
    with np.errstate(divide="ignore"):
        return np.log(wides["mantissa"]) + wides["exponent"] * math.log(BASE)
