import pytest

from tests.hmmcourse.lms.samples import make_course


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An ordinary nbgrader course, as the working directory."""
    folder = make_course(tmp_path / "mon cours d'été")
    monkeypatch.chdir(folder)
    return folder
