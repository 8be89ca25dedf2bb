"""Four years of Seattle's daily weather."""

from pathlib import Path

import numpy as np

FILE = Path(__file__).parent.parent / "data" / "seattle-weather.csv"


def days() -> np.ndarray:
    """One record a day: date, precipitation, temp_max and temp_min."""
    return np.genfromtxt(FILE, delimiter=",", names=True, dtype="datetime64[D],f8,f8,f8")
