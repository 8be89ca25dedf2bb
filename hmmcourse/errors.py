"""The error that the command line shows without a traceback."""


class CourseError(Exception):
    """Something that staff can mend. The message names the cause, the place and the remedy."""
