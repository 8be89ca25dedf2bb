"""Forward, backward and Viterbi on arrays. Read `loops` first; call them through `Trellis`."""

from hmmlib.recursions.sampling import emit, walk
from hmmlib.recursions.stream import Stream
from hmmlib.recursions.trellis import Counts, Trellis

__all__ = ["Counts", "Stream", "Trellis", "emit", "walk"]
