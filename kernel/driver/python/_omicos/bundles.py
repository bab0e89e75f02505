"""MIME bundles from the _repr_*_ methods, for the plain shell."""

from __future__ import annotations

import io
import sys

from . import streams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
}


def _call(value: Any, method: str, **arguments: Any) -> tuple[Any, Any]:
    """Return a method's data and metadata. Asking the type avoids catch-all __getattr__."""
    if not hasattr(type(value), method):
        return None, None
    try:
        result = getattr(value, method)(**arguments)
    except NotImplementedError:
        return None, None
    except Exception as error:
        print(f"{type(value).__name__}.{method} failed: {error!r}", file=sys.stderr)
        return None, None
    return result if isinstance(result, tuple) else (result, None)


def publish(output_type: str, value: Any) -> None:
    data, metadata = _call(value, "_repr_mimebundle_", include=None, exclude=None)
    data, metadata = dict(data or {}), dict(metadata or {})
    for mime, method in METHODS.items():
        if mime not in data:
            content, details = _call(value, method)
            if content is not None:
                data[mime] = content
            if details:
                metadata[mime] = details
    figures = sys.modules.get("matplotlib.figure")
    if figures and isinstance(value, figures.Figure):
        image = io.BytesIO()
        value.savefig(image, format="png", bbox_inches="tight", dpi="figure")
        data["image/png"] = image.getvalue()
        if keeper := sys.modules.get("_omicos.figures"):
            keeper.keep(value, data)
    if "text/plain" not in data:
        data["text/plain"] = repr(value)
    streams.publish(output_type, data=data, metadata=metadata)


def display(*values: object) -> None:
    """Show values in the cell's output, as richly as they allow."""
    for value in values:
        publish("display_data", value)
