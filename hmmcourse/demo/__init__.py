"""A simulated class, to try the whole week without real students."""
