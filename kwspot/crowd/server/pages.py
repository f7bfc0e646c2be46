"""The HTML templates. Whatever is put into one is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kwspot.languages import language_name

_templates = Environment(
    loader=PackageLoader("kwspot.crowd.server"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(language=language_name, number="{:,}".format)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
