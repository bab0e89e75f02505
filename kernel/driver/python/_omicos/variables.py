"""Lists the user's variables without running any of their code."""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import Any

LIMIT = 500
PREVIEW = 200
# Reading `shape` is known to be cheap and harmless on these libraries' own types.
SHAPED = frozenset({"numpy", "pandas", "scipy", "anndata", "mudata", "torch", "xarray"})


def _preview(value: Any) -> str:
    kind = type(value)
    if kind is str or kind is bytes:
        return repr(value[:PREVIEW])[:PREVIEW]
    if kind is int and value.bit_length() > 4 * PREVIEW:
        return f"an integer of {value.bit_length()} bits"
    if any(kind is scalar for scalar in (int, float, complex, bool, type(None))):
        return repr(value)[:PREVIEW]
    if any(kind is container for container in (list, tuple, dict, set, frozenset)):
        return f"{len(value)} item" + "s" * (len(value) != 1)
    return kind.__name__


def _describe(name: str, value: Any) -> dict[str, object]:
    kind = type(value)
    entry: dict[str, object] = {"name": name, "type": kind.__name__, "preview": _preview(value)}
    if str(kind.__module__).partition(".")[0] in SHAPED:
        shape = getattr(value, "shape", None)
        if isinstance(shape, tuple) and all(type(size) is int for size in shape):
            entry["shape"] = list(shape)
    return entry


def describe(namespace: Mapping[Any, Any], hidden: Mapping[str, Any]) -> list[dict[str, object]]:
    shown = {
        name: value
        for name, value in list(namespace.items())
        if type(name) is str
        and not name.startswith("_")
        and type(value) is not ModuleType
        and not (name in hidden and hidden[name] is value)
    }
    return [_describe(name, shown[name]) for name in sorted(shown)[:LIMIT]]
