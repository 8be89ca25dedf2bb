"""The errors that hmmlib raises. Each message names the cause and the place."""


class ModelError(ValueError):
    """A model, or its file, is not valid."""


class ObservationError(ValueError):
    """The observations, or a path, do not fit the model."""


class ImpossibleError(ObservationError):
    """The observations have probability 0, so nothing can be conditioned on them."""


class UnderflowError(ArithmeticError):
    """A probability is not 0, but is too small for a float."""
