"""Rendering a template into one HTML page that loads nothing from elsewhere."""

import base64
import io
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from verimodal.core.errors import InputError
from verimodal.core.files import replacing


def render(template: str, **values: object) -> str:
    """Fill a file of reports/templates. Every value is escaped, so users' text stays text."""
    return _environment().get_template(template).render(**values)


def write_page(page: str, target: Path) -> None:
    try:
        with replacing(target) as partial:
            partial.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(
            f"Cannot write the report {target}: {error.strerror}. Choose another path."
        ) from None


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_uri(image: Image.Image, longest_side: int) -> str:
    """A shrunken copy for an `img` element: PNG if it is transparent, else JPEG."""
    small = image.copy()
    small.thumbnail((longest_side, longest_side))
    kind = "png" if small.has_transparency_data else "jpeg"
    encoded = io.BytesIO()
    small.convert("RGBA" if kind == "png" else "RGB").save(encoded, kind, quality=85)
    return data_uri(encoded.getvalue(), f"image/{kind}")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("verimodal.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        figure=lambda value: "–" if value is None else f"{value:.3f}",
        percent=lambda value: "–" if value is None else f"{value:.0%}",
        thousands=lambda value: f"{value:,.0f}",
    )
    return environment
