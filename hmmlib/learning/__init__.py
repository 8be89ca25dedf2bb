"""Learning a model's probabilities from sequences."""
