"""The lectures' tables, and how each entry comes from earlier ones."""
