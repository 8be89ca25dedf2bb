"""Which modules are worth importing once, ahead of all submissions."""

import ast
from collections.abc import Iterable


def imports_of(cells: Iterable[str]) -> list[str]:
    """The modules that cells may import. Give it the instructor's cells, never a student's."""
    names = []
    for cell in cells:
        if "%matplotlib" in cell:
            names.append("matplotlib.pyplot")
        for statement in _statements(cell):
            for node in ast.walk(statement):
                if isinstance(node, ast.Import):
                    names += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return list(dict.fromkeys(names))


def _statements(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except (SyntaxError, ValueError):  # magics, most likely: take the lines one by one
        lines = cell.splitlines()
        if len(lines) <= 1:
            return []
        return [statement for line in lines for statement in _statements(line.strip())]
