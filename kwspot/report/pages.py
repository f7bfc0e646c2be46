"""Filling the HTML templates. Everything put into them is escaped."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from kwspot.languages import language_name


def write_page(path: Path, template: str, **values: object) -> None:
    path.write_text(templates("kwspot.report").get_template(template).render(values), "utf-8")


@cache
def templates(package: str) -> Environment:
    """The templates in `package`. Whatever is put into one is escaped."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        language=cache(language_name),
        number="{:,}".format,
        percent=lambda share: "–" if share is None else f"{100 * share:.1f}%",
    )
    return environment
