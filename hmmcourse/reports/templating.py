"""The pages' templates, in which every value is escaped, and how they write a mark."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("hmmcourse.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    return environment.get_template(name)


def number_in(language: str, value: float | None) -> str:
    text = "–" if value is None else f"{round(value, 2):g}"
    return text.replace(".", ",") if language == "fr" else text
