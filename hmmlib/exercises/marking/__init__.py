"""Decides what each entry earns, and why."""
