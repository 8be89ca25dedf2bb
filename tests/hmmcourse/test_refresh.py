import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hmmcourse.cli import main
from hmmcourse.errors import CourseError
from hmmcourse.refresh import find_chapters, refresh


@pytest.fixture
def course(tmp_path, monkeypatch):
    root = tmp_path / "cours d'été"
    (root / "course").mkdir(parents=True)
    monkeypatch.chdir(root)
    return root


def chapter(course, name, *sources):
    path = course / "course" / name
    cells = [new_markdown_cell("# Été"), *map(new_code_cell, sources)]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def test_outputs_are_repeatable_and_name_nothing_of_this_machine(course):
    path = chapter(
        course,
        "01-a.ipynb",
        "import os, warnings, ipywidgets\nprint(6 * 7, flush=True)\nprint(os.getcwd())",
        "warnings.warn('careful')\nobject()",
        "ipywidgets.IntSlider()",
    )
    first = refresh(path)
    stored = path.read_text(encoding="utf-8")
    assert first.changed
    assert any("cell 3" in warning and "careful" in warning for warning in first.warnings)
    assert [output.text for output in nbformat.reads(stored, 4).cells[1].outputs] == [
        "42\n./course\n"
    ]
    for unrepeatable in ["cours d'été", "0x", "stderr", "model_id", "iopub", '"version"']:
        assert unrepeatable not in stored
    assert not refresh(path).changed


def test_a_failing_chapter_is_left_alone_and_the_others_are_refreshed(course):
    broken = chapter(course, "01-broken.ipynb", "print(1)", "1 / 0")
    damaged = course / "course" / "02-damaged.ipynb"
    damaged.write_text("<<<<<<< HEAD")
    good = chapter(course, "03-good.ipynb", "6 * 7")
    before = broken.read_bytes()
    result = CliRunner().invoke(main, ["refresh"])
    assert result.exit_code == 1
    assert "01-broken.ipynb: cell 3 (1 / 0) failed. ZeroDivisionError" in result.output
    assert "02-damaged.ipynb: it cannot be read as a notebook" in result.output
    assert broken.read_bytes() == before
    assert nbformat.read(good, 4).cells[1].outputs[0].data == {"text/plain": "42"}


def test_chapters_are_named_by_number_word_or_path(course):
    one, ten = chapter(course, "01-forward.ipynb"), chapter(course, "10-kalman.ipynb")
    assert find_chapters(course) == [one, ten]
    assert find_chapters(course, ["1", "01", "course/01-forward.ipynb"]) == [one]
    assert find_chapters(course, ["Kalman"]) == [ten]
    with pytest.raises(CourseError, match="01-forward, 10-kalman"):
        find_chapters(course, ["viterbi"])
    with pytest.raises(CourseError, match="course's folder"):
        find_chapters(course / "course")
