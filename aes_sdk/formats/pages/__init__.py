"""HTML pages for people to read. Each is self-contained, and may not run or fetch anything."""

from functools import cache
from typing import TYPE_CHECKING

from aes_sdk.core.scale import format_number
from aes_sdk.formats.output.rows import shown_score
from aes_sdk.formats.records import GENERATOR

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: object) -> str:
    """Fill a template. All values are HTML-escaped."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    import jinja2  # Slow to import, and most commands make no page.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("aes_sdk.formats.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"generator": GENERATOR, "shown": shown_score}
    environment.filters |= {"number": format_number, "thousands": "{:,}".format}
    return environment
