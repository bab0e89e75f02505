"""Arrays that share memory: which can be rebuilt so, and which would come back as copies."""

from __future__ import annotations

import itertools
import sys
from types import SimpleNamespace
from typing import Any, NamedTuple

# What these libraries share inside one object is their own affair.
_PICKLE_THEMSELVES = ("pandas", "anndata", "mudata", "scipy", "matplotlib", "sklearn")
_MAX_COMPARISONS = 40_000


class Array(NamedTuple):
    """An array or tensor that a variable holds."""

    value: Any
    memory: int
    # The outermost array over that memory, if value can be rebuilt as a view of it.
    root: Any = None
    # Held by a pandas object that would copy it before writing.
    lazy_copy: bool = False


def bases(array: Any) -> list[Any]:
    """The array, then each object that the one before has its memory from."""
    chain = [array]
    while (base := getattr(chain[-1], "base", getattr(chain[-1], "obj", None))) is not None:
        chain.append(base)
    return chain


def root_of(array: Any) -> Any:
    plain = sys.modules["numpy"].ndarray
    root = [base for base in bases(array) if isinstance(base, plain)][-1]
    return root if type(array) is plain and type(root) is plain and root.flags.forc else None


def _view(root: Any, offset: int, layout: dict[str, Any], dtype: Any, writeable: bool) -> Any:
    numpy = sys.modules["numpy"]
    # Unlike a buffer, the array interface also serves arrays of objects.
    interface = {**layout, "data": (root.ctypes.data + offset, not writeable)}
    view = numpy.asarray(SimpleNamespace(__array_interface__=interface, base=root))
    return view if view.dtype == dtype else view.view(dtype)


def as_view(array: Any, root: Any) -> Any:
    """What to pickle in place of the array."""
    offset = array.ctypes.data - root.ctypes.data
    return _view, (root, offset, array.__array_interface__, array.dtype, array.flags.writeable)


def _overlap(first: Any, second: Any) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(first, numpy.ndarray) and isinstance(second, numpy.ndarray):
        return bool(numpy.may_share_memory(first, second))
    return True


def _parted(first: list[Array], second: list[Array], inside: set[int]) -> bool:
    return len(first) * len(second) > _MAX_COMPARISONS or any(
        not (a.value is b.value and a.lazy_copy == b.lazy_copy)
        and not (a.lazy_copy and b.lazy_copy)
        and not {id(a.value), id(b.value)} <= inside
        and _overlap(a.value, b.value)
        for a, b in itertools.product(first, second)
    )


def sharing(
    values: dict[str, Any], arrays: dict[str, list[Array]]
) -> tuple[set[int], list[list[str]]]:
    """The ids of roots to keep views of, and the variables, alone or in pairs, that would part."""
    by_memory: dict[int, dict[str, list[Array]]] = {}
    for name, found in arrays.items():
        own = [Array(values[name], id(values[name]))] * (type(values[name]) is bytearray)
        for array in found + own:
            by_memory.setdefault(array.memory, {}).setdefault(name, []).append(array)
    roots, groups = set(), set()
    for holders in by_memory.values():
        held = [array for found in holders.values() for array in found]
        if len(held) == 1 or all(array.lazy_copy for array in held):
            continue
        if held[0].root is not None and all(array.root is held[0].root for array in held):
            if any(array.value is not held[0].value for array in held):
                roots.add(id(held[0].root))
            continue
        libraries = {
            name: {id(array.value) for array in found}
            for name, found in holders.items()
            if type(values[name]).__module__.partition(".")[0] in _PICKLE_THEMSELVES
        }
        for one, other in itertools.combinations_with_replacement(holders, 2):
            if one == other and one in libraries:
                continue
            inside = libraries.get(one, set()) & libraries.get(other, set())
            if _parted(holders[one], holders[other], inside):
                groups.add(tuple(sorted({one, other})))
    return roots, sorted(list(group) for group in groups)
