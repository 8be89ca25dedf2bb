"""From submitted folders to marks in the gradebook. docs/grading.md describes it."""
