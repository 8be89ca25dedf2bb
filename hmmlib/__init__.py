"""Reasoning over time, with tables that explain themselves."""

from hmmlib.errors import ImpossibleError, ModelError, ObservationError, UnderflowError
from hmmlib.hmm import HMM
from hmmlib.loading import load

__all__ = ["HMM", "ImpossibleError", "ModelError", "ObservationError", "UnderflowError", "load"]
