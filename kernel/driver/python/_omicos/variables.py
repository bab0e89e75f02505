"""Lists the user's variables without running any of their code."""

from __future__ import annotations

import contextlib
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


def _size(value: Any) -> int:
    """The bytes of an array's, matrix's, frame's or AnnData's data, without visiting objects."""
    if hasattr(type(value), "iloc"):
        # memory_usage makes a Series of each column, which takes a second for a column per gene.
        return int(value.index.nbytes + sum(block.values.nbytes for block in value._mgr.blocks))
    if type(value).__name__ == "AnnData":
        # Reading a view's or a backed object's matrices would copy or load them.
        if value.is_view or value.isbacked:
            return 0
        maps = (value.layers, value.obsm, value.varm, value.obsp)
        parts = [value.X, getattr(value.raw, "X", None), value.obs, value.var]
        parts += [part for mapping in maps for part in mapping.values()]
        return sum(_size(part) for part in {id(part): part for part in parts}.values())
    if hasattr(value, "indptr"):
        return int(value.data.nbytes + value.indices.nbytes + value.indptr.nbytes)
    return int(getattr(value, "nbytes", 0))


def _anndata_details(adata: Any) -> list[str]:
    slots = ("obs", "var", "layers", "obsm", "varm", "obsp", "uns")
    keys = {slot: [str(key) for key in getattr(adata, slot) if key is not None] for slot in slots}
    details = [f"{slot}: {', '.join(names[:50])}" for slot, names in keys.items() if names]
    return details if adata.raw is None else [*details, f"raw: {adata.raw.n_vars} genes"]


def _add_library_facts(entry: dict[str, object], value: Any) -> None:
    shape = value.shape
    entry["shape"] = [int(size) for size in shape]
    entry["tabular"] = len(shape) in (1, 2) and entry["type"] != "MuData"
    if not shape and entry["type"] != "DataArray":
        entry["preview"] = str(value)[:PREVIEW]
    if entry["type"] == "AnnData":
        entry["details"] = _anndata_details(value)
    entry["bytes"] = _size(value)


def _describe(name: str, value: Any) -> dict[str, object]:
    kind = type(value)
    entry: dict[str, object] = {"name": name, "type": kind.__name__, "preview": _preview(value)}
    if str(kind.__module__).partition(".")[0] in SHAPED:
        with contextlib.suppress(Exception):  # not all of their types hold data
            _add_library_facts(entry, value)
    elif kind is str or kind is bytes:
        entry["bytes"] = len(value)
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
