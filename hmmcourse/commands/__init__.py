"""One module a command, each with a click `command` that imports its work only when run."""


def printable(line: str) -> str:
    """Causes quote students' text, which must not drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
