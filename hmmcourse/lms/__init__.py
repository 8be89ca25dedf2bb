"""A class in and out of Moodle and Canvas: their zips and their grading sheets."""
