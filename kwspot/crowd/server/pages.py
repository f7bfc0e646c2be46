"""The server's HTML."""

from typing import Any

from kwspot.report.pages import templates


def render(template: str, **values: Any) -> str:
    return templates("kwspot.crowd.server").get_template(template).render(values)
