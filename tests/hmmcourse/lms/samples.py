"""A tiny ordinary nbgrader course, and downloads for it. Every student here is made up."""

import csv
import io
import zipfile

import nbformat
from click.testing import CliRunner

from hmmcourse.cli import main

MOODLE_EN = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 101","Student One",one@example.org,Submitted,,100.00,Yes,\
"Monday, 2 March 2026, 9:05 AM",-,
"Participant 102","Student O'Two",two@example.org,Submitted,,100.00,Yes,\
"Monday, 2 March 2026, 11:40 PM",-,
"Participant 103","Student Three",three@example.org,"No submission",,100.00,Yes,-,-,
"""
MOODLE_FR = """\ufeffIdentifiant,"Nom complet","Adresse de courriel",Statut,Note,"Note maximale",\
"La note peut être modifiée","Dernière modification (travail remis)",\
"Dernière modification (note)","Feedback par commentaires"
Participant101,"Étudiante Un",one@example.org,Remis,,"20,00",Oui,"lundi 2 mars 2026, 09:05",-,
Participant102,"Étudiant Deux",two@example.org,Remis,,"20,00",Oui,"lundi 2 mars 2026, 23:40",-,
Participant103,"Étudiante Trois",three@example.org,"Pas de travail remis",,"20,00",Oui,-,-,
"""
GROUPS = """Identifier,Full name,Email address,Group,Grade,Maximum Grade
Participant 101,Student One,one@example.org,Group_A,,10.00
Participant 102,Student O'Two,two@example.org,Group_A,,10.00
Participant 103,Student Three,three@example.org,Default group,,10.00
"""
BLIND = "Identifier,Grade,Maximum grade\nParticipant 101,,10.00\nParticipant 102,,10.00\n"
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,a1 (7001),a10 (7002),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"One, Student",301,0001,one@example.org,Section A,,15.00,75.00
"O'Two, Student",302,0002,two@example.org,Section A,,EX,
"Three, Student",303,0003,three@example.org,Section A,,,
"""
ONE, TWO, THREE = (f"{name}@example.org" for name in ("one", "two", "three"))
IN_ONE = "Student One_101_assignsubmission_file/"
IN_TWO = "Student OTwo_102_assignsubmission_file/"
TERM = 'time_zone = "America/Montreal"\n[due]\na1 = "2026-03-02 12:00"\n[late]\nshare_per_day = 0.1'


def notebook(x="x = 1", y="y = 2"):
    """Two answers, worth 3 and 5 points."""

    def cell(source, grade_id, points=None):
        graded = points is not None
        info = {"grade_id": grade_id, "grade": graded, "solution": not graded, "locked": graded}
        info |= {"schema_version": 3, "task": False} | ({"points": points} if graded else {})
        return nbformat.v4.new_code_cell(source, id=grade_id, metadata={"nbgrader": info})

    cells = [cell(x, "x"), cell("assert x == 1", "test-x", 3)]
    cells += [cell(y, "y"), cell("assert y == 2", "test-y", 5)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    made = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return nbformat.writes(made).encode()


RIGHT, PARTLY = notebook(), notebook(y="y = 3")
BLANK = notebook("raise NotImplementedError()", "raise NotImplementedError()")


def make_course(root):
    for name, data in [("source/a1/a1", RIGHT), ("source/a2/a2", RIGHT), ("release/a1/a1", BLANK)]:
        (root / name).parent.mkdir(parents=True)
        (root / f"{name}.ipynb").write_bytes(data)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    return root


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def run(*arguments, fails=False):
    """What a command prints. If it `fails`, it must do so without a traceback."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def save(name, content):
    with open(name, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return name


def collect(members, sheet=MOODLE_EN, *options, fails=False):
    download = save("download.zip", zipped(members) if isinstance(members, dict) else members)
    options += ("--sheet", save("sheet.csv", sheet)) if sheet else ()
    return run("collect", "a1", download, *options, fails=fails)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows_of(text, separator=","):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=separator))


def resaved(text, separator=";", encoding="cp1252"):
    """As a spreadsheet saves a sheet again."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows_of(text))
    return out.getvalue().encode(encoding)
