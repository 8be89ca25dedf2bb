import pytest

from hmmcourse.autograde.batch import grade
from hmmcourse.course import Course
from hmmcourse.sandbox import why_unavailable
from tests.hmmcourse.grading.ordinary import OrdinaryCourse


class GradedCourse(OrdinaryCourse):
    def grade(self, jobs=1, **options):
        """Grades in this process, and gives the results by student."""
        self.summary = grade(Course.open(self.root), "a1", jobs=jobs, **options)
        return {result.student: result for result in self.summary.results}

    def gradebook(self):
        return Course.open(self.root).gradebook()

    def mark_by_hand(self, student, grade_id, score, comment_on=None, comment=None):
        """Does what formgrader does."""
        with self.gradebook() as gradebook:
            mark = gradebook.find_grade(grade_id, "a1", "a1", student)
            mark.manual_score, mark.needs_manual_grade = score, False
            if comment:
                gradebook.find_comment(comment_on, "a1", "a1", student).manual_comment = comment
            gradebook.db.commit()


@pytest.fixture(scope="session")
def new_course(tmp_path_factory, need):
    need(why_unavailable() is None, "needs isolation")
    return lambda *args, **options: GradedCourse(
        tmp_path_factory.mktemp("course") / "cours d'été", *args, **options
    )


@pytest.fixture
def course(new_course):
    return new_course()
