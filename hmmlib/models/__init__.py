"""Models: their probabilities, checked, and their files."""
