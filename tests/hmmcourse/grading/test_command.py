"""The command, run as people run it: killed, twice at once, and beside other programs."""

import pickle
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from click.testing import CliRunner

from hmmcourse.cli import main
from hmmcourse.course import Course
from hmmcourse.grading.grader import Grader
from tests.hmmcourse.grading.ordinary import Work, correct, source_notebook, wrong


@pytest.fixture
def run(course, monkeypatch):
    monkeypatch.chdir(course.root)
    return lambda *arguments: CliRunner().invoke(main, ["grade", *arguments])


def start(course):
    command = [sys.executable, "-m", "hmmcourse", "grade", "a1", "--jobs", "2"]
    return subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)


def saved(course):
    with suppress(sqlite3.Error), closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        return db.execute("select count(*) from submitted_assignment").fetchone()[0]
    return 0


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_killed_halfway_then_run_twice_at_once(course):
    expected = {f"s{number:02}": "7" if number % 3 else "10" for number in range(16)}
    for student, score in expected.items():
        work = wrong() if score == "7" else correct()
        course.submit(student, work.append("best", "import time; time.sleep(0.3)"))
    with start(course) as grader:
        while not saved(course):
            assert grader.poll() is None
            time.sleep(0.02)
        children = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    before = saved(course)
    assert children and 0 < before < 16

    outputs = [grader.communicate(timeout=110)[0] for grader in [start(course), start(course)]]
    assert {student: row["score"] for student, row in course.status().items()} == expected
    assert all("16 graded, 0 to review" in output for output in outputs)
    assert f"({16 - before} marked" in "".join(outputs) and "(0 marked" in "".join(outputs)
    assert not any(map(is_alive, children))


def test_it_waits_for_a_locked_gradebook(course):
    course.submit("a", correct())
    hold = (
        "import sqlite3, time; db = sqlite3.connect('gradebook.db'); db.execute('begin exclusive');"
        "print(flush=True); time.sleep(6)"  # longer than SQLite waits by default
    )
    command = [sys.executable, "-c", hold]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert course.grade()["a"].score == 10


def test_the_summary_says_what_needs_a_person(course, run):
    course.submit("=1+1", b"<html>")
    course.submit("b", {"\x1b[2Jnotes.pdf": "x"})
    course.submit("c", {})
    output = run("source/a1/").output
    assert "0 graded, 2 to review, 1 missing" in output
    assert "=1+1: a1.ipynb could not be read: it is a web page" in output
    assert "Missing: c" in output and "[2Jnotes.pdf" in output and "\x1b" not in output
    assert list(course.status()) == ["'=1+1", "b", "c"]


def test_without_isolation_it_refuses_and_names_the_flag(course, run, monkeypatch):
    monkeypatch.setattr("hmmcourse.sandbox.box.why_unavailable", lambda: "no Landlock")
    course.submit("a", correct())
    refused = run("a1")
    assert refused.exit_code == 1 and "--no-isolation" in refused.output
    assert saved(course) == 0
    assert "1 graded" in run("a1", "--no-isolation").output


def test_errors_name_the_cause(course, run, tmp_path, monkeypatch):
    assert "The assignments are: a1" in run("a2").output
    (course.root / "gradebook.db").write_text("not a database, but long enough to look like one")
    assert "gradebook.db cannot be used" in run("a1").output
    course.set_source(Work(source_notebook()).copy("step").notebook)
    assert "Duplicate grade id: step" in run("a1").output
    (course.root / "nbgrader_config.py").write_text("1 / 0")
    assert "nbgrader_config.py fails: ZeroDivisionError" in run("a1").output
    monkeypatch.chdir(tmp_path)
    assert "is not a course" in run("a1").output


def test_a_grader_can_be_sent_to_a_spawned_worker(course):
    grader = Grader(Course.open(course.root), "a1")
    twin, folder = pickle.loads(pickle.dumps(grader)), grader.folder("a")
    assert twin.inputs(folder) == grader.inputs(folder)
