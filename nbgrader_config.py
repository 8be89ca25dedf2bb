"""Gives nbgrader and formgrader this course's exercises, marking and feedback page."""

from hmmcourse.autograde import plugins
from hmmcourse.exercises import steps

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "hmm"
steps.configure(c)
plugins.configure(c)
