import subprocess

import pytest
from click.testing import CliRunner

from hmmcourse.cli import main
from tests.hmmcourse.slides import samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which holds channel.toml, five.toml and odd.toml."""
    here = tmp_path / "cours d'été"
    here.mkdir()
    for name in "channel", "five", "odd":
        (here / f"{name}.toml").write_text(getattr(samples, name.upper()), encoding="utf-8")
    monkeypatch.chdir(here)
    return here


@pytest.fixture
def slides():
    """slides("check", …, status=1) runs a command, and gives what it printed."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["slides", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def typeset(program, folder):
    """typeset(source) gives the text of the PDF that pdflatex makes, and LaTeX's log."""

    def run(source):
        (folder / "paper.tex").write_text(source, encoding="utf-8")
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        log = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
        if "Fatal error" in log:
            return None, log
        text = subprocess.check_output([program("pdftotext"), "-layout", "paper.pdf", "-"])
        return " ".join(text.decode().split()), log

    return run
