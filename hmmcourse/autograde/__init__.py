"""Drives grading and reports: for `hmmcourse grade`, and for nbgrader's own commands."""
