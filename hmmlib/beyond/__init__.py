"""Models beyond the HMM: networks, the Kalman filter and the particle filter."""

from hmmlib.beyond.kalman import Kalman
from hmmlib.beyond.network import Network
from hmmlib.beyond.particles import particle_filter, particle_steps
from hmmlib.beyond.richer import AutoregressiveHMM, SecondOrderHMM
from hmmlib.beyond.samplers import Simulator
from hmmlib.beyond.variables import Variable

__all__ = [
    "AutoregressiveHMM",
    "Kalman",
    "Network",
    "SecondOrderHMM",
    "Simulator",
    "Variable",
    "particle_filter",
    "particle_steps",
]
