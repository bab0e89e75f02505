"""Pickles what cells define, and finds what a pickle would not bring back as it was."""

from __future__ import annotations

import importlib
import io
import itertools
import marshal
import mmap
import os
import pickle
import sys
from types import CellType, FunctionType, ModuleType
from typing import Any

from . import names

# What these libraries share inside one object is their own affair.
_PICKLE_THEMSELVES = ("pandas", "anndata", "mudata", "scipy", "matplotlib", "sklearn")
_FUNCTION_STATE = (
    "__defaults__",
    "__kwdefaults__",
    "__dict__",
    "__qualname__",
    "__doc__",
    "__annotations__",
)


def _new_function(code: bytes, name: str, closure: Any) -> FunctionType:
    return FunctionType(marshal.loads(code), vars(sys.modules["__main__"]), name, None, closure)


def _set_attributes(target: object, state: dict[str, Any]) -> None:
    for name, value in state.items():
        setattr(target, name, value)


def _new_cell() -> CellType:
    return CellType()


def _closed_file(name: str, mode: str) -> io.IOBase:
    raw = io.FileIO(os.devnull)
    raw.name = name
    with raw if "b" in mode else io.TextIOWrapper(raw) as file:
        return file


class Pickler(pickle.Pickler):
    """Takes modules by name, and the functions of cells by value."""

    def __init__(self, file: Any, namespace: dict[str, Any]) -> None:
        super().__init__(file, protocol=5)
        self.namespace = namespace
        self.reads: set[str] = set()
        self.classes: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, ModuleType):
            if sys.modules.get(value.__name__) is not value:
                raise pickle.PicklingError(
                    f"the module {value.__name__} cannot be imported by name"
                )
            return importlib.import_module, (value.__name__,)
        if kind is FunctionType and value.__globals__ is self.namespace:
            self.reads.update(names.names_in(value.__code__))
            state = {name: getattr(value, name) for name in _FUNCTION_STATE}
            parts = (marshal.dumps(value.__code__), value.__name__, value.__closure__)
            return _new_function, parts, state, None, None, _set_attributes
        if kind is CellType:
            return (
                _new_cell,
                (),
                {"cell_contents": value.cell_contents},
                None,
                None,
                _set_attributes,
            )
        if callable(value) and getattr(value, "__module__", None) == "__main__":
            # Classes and wrapped functions go by name, and their statements run again.
            name = getattr(value, "__qualname__", "").partition(".")[0]
            self.classes.update([name] if name else [])
        if isinstance(value, io.IOBase) and value.closed and hasattr(value, "name"):
            return _closed_file, (value.name, str(getattr(value, "mode", "")))
        return NotImplemented


class _Nowhere:
    def write(self, data: Any) -> None:
        pass


class Probe(Pickler):
    """Pickles one value to nowhere, and notes the arrays in it by the memory that they use."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(_Nowhere(), namespace)
        self.arrays: list[tuple[int, Any]] = []
        self.numpy = sys.modules.get("numpy")
        self.index = getattr(sys.modules.get("pandas"), "Index", ())
        self.tensor = getattr(sys.modules.get("torch"), "Tensor", ())

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, self.index):
            return int, ()  # it cannot be changed, so sharing it is harmless
        if isinstance(value, self.tensor) and not value.is_sparse:  # type: ignore[attr-defined]
            self.arrays.append((value.untyped_storage().data_ptr(), value))  # type: ignore[attr-defined]
            return int, ()
        if self.numpy and isinstance(value, self.numpy.ndarray):
            owner = value
            while (base := getattr(owner, "base", getattr(owner, "obj", None))) is not None:
                owner = base
            if isinstance(owner, mmap.mmap):
                raise pickle.PicklingError("it is mapped from a file")
            if value.size:
                self.arrays.append((id(owner), value))
            if not value.dtype.hasobject:
                return int, ()
        return super().reducer_override(value)


def _overlap(first: Any, second: Any) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(first, numpy.ndarray) and isinstance(second, numpy.ndarray):
        return bool(numpy.may_share_memory(first, second))
    return True


def _any_overlap(first: list[Any], second: list[Any]) -> bool:
    too_many_to_compare = len(first) * len(second) > 40_000
    return too_many_to_compare or any(a is not b and _overlap(a, b) for a in first for b in second)


def sharing(values: dict[str, Any], arrays: dict[str, list[tuple[int, Any]]]) -> list[list[str]]:
    """Find the variables, alone or in pairs, that hold different arrays over the same memory."""
    by_owner: dict[int, dict[str, list[Any]]] = {}
    for name, found in arrays.items():
        own = [(id(values[name]), values[name])] * (type(values[name]) is bytearray)
        for owner, array in found + own:
            by_owner.setdefault(owner, {}).setdefault(name, []).append(array)
    groups = {
        tuple(sorted({one, other}))
        for holders in by_owner.values()
        for one, other in itertools.combinations_with_replacement(holders, 2)
        if (
            one != other or type(values[one]).__module__.partition(".")[0] not in _PICKLE_THEMSELVES
        )
        and _any_overlap(holders[one], holders[other])
    }
    return sorted(list(group) for group in groups)
