"""A model's numbers on slides: build a deck, fill in the instructor's own, or check one."""
