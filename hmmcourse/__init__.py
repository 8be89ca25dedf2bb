"""What staff run: releasing, collecting, grading, exporting and slides."""
