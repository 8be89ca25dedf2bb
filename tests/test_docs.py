"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

import hmmlib
from hmmcourse.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    if page.name == "README.md":
        assert f"# {done.stdout}" in script.read_text("utf-8")


@pages_with("sh")
def test_commands_and_their_options_exist(page):
    for line in re.findall(r"^hmmcourse (.*)", "".join(blocks(page, "sh")), re.M):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        options = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_model_file_in_the_manual_loads(tmp_path):
    (tmp_path / "m.toml").write_text(blocks(ROOT / "docs/models.md", "toml")[0], "utf-8")
    model = hmmlib.load(tmp_path / "m.toml")
    assert model.likelihood(model.observations) == 0.06467325


def test_the_api_page_is_not_stale():
    page = runpy.run_path(ROOT / "docs/api.py")["page"]()
    assert (ROOT / "docs/api.md").read_text("utf-8") == page, "run `python docs/api.py`"
