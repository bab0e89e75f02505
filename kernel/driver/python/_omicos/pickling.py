"""Pickles what cells define, and finds what a pickle would not bring back as it was."""

from __future__ import annotations

import importlib
import io
import marshal
import mmap
import os
import pickle
import sys
from types import CellType, FunctionType, ModuleType
from typing import Any

from . import logs, names, sets, settings, views

# A copy of one of these would be cut off from the code that uses the original.
_ONE_OF_A_KIND = (
    ("_omicos.streams", "stdout"),
    ("_omicos.streams", "stderr"),
    ("os", "environ"),
    ("random", "_inst"),
    ("numpy.random.mtrand", "_rand"),
)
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


def _frames_that_copy_on_write() -> Any:
    pandas = sys.modules.get("pandas")
    if not pandas or not hasattr(pandas, "DataFrame"):
        return ()
    always = int(pandas.__version__.partition(".")[0]) >= 3
    if always or getattr(pandas.options.mode, "copy_on_write", False) is True:
        return pandas.DataFrame, pandas.Series
    return ()


def _borrows(frame: Any) -> bool:
    return any(block.refs.has_reference() for block in frame._mgr.blocks)


class Pickler(pickle.Pickler):
    """Takes modules by name, and the functions of cells by value."""

    def __init__(self, file: Any, namespace: dict[str, Any]) -> None:
        super().__init__(file, protocol=5)
        self.namespace = namespace
        self.reads: set[str] = set()
        self.classes: set[str] = set()
        self.shared_roots: set[int] = set()
        self.array = getattr(sys.modules.get("numpy"), "ndarray", ())
        self.lazy_frames = _frames_that_copy_on_write()
        self.originals = {
            id(getattr(sys.modules[module], name)): (module, name)
            for module, name in _ONE_OF_A_KIND
            if hasattr(sys.modules.get(module), name)
        }

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self.originals:
            return settings.fetch, self.originals[id(value)]
        if kind is self.array and value.size:
            root = views.root_of(value)
            if root is not value and id(root) in self.shared_roots:
                return views.as_view(value, root)
        if isinstance(value, self.lazy_frames) and _borrows(value):
            # A pickle keeps what frames share, but not their duty to copy before writing.
            return value.copy().__reduce_ex__(5)
        if logs.is_plain(value):
            return logs.reduce(value)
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
    may_hold_sets = False

    def write(self, data: Any) -> None:
        self.may_hold_sets = self.may_hold_sets or sets.may_hold(data)


class Probe(Pickler):
    """Pickles one value to nowhere, and notes the arrays in it by the memory that they use."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.nowhere = _Nowhere()
        super().__init__(self.nowhere, namespace)
        self.private_sets: set[int] = set()
        self.inner_sets_reordered = False
        self.arrays: list[views.Array] = []
        self.index = getattr(sys.modules.get("pandas"), "Index", ())
        self.tensor = getattr(sys.modules.get("torch"), "Tensor", ())
        self.widget = getattr(sys.modules.get("ipywidgets"), "Widget", ())

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, self.widget):
            raise pickle.PicklingError("it holds a widget")
        if isinstance(value, self.index):
            return int, ()  # it cannot be changed, so sharing it is harmless
        if isinstance(value, self.lazy_frames):
            inner = Probe(self.namespace)
            inner.lazy_frames, inner.reads, inner.classes = (), self.reads, self.classes
            inner.dump(value)
            self.inner_sets_reordered |= inner.reorders_sets()
            self.arrays += [array._replace(root=None, lazy_copy=True) for array in inner.arrays]
            return int, ()
        if isinstance(value, self.tensor) and not value.is_sparse:  # type: ignore[attr-defined]
            self.arrays.append(views.Array(value, value.untyped_storage().data_ptr()))  # type: ignore[attr-defined]
            return int, ()
        if isinstance(value, self.array):
            return self.note_array(value)
        self.private_sets.update(sets.held_privately(value))
        return super().reducer_override(value)

    def reorders_sets(self) -> bool:
        # No hook is called for a set, but the memo has them all.
        pickled = self.memo.copy().values() if self.nowhere.may_hold_sets else ()
        found = sets.reordered((value for _, value in pickled), self.private_sets)
        return found or self.inner_sets_reordered

    def note_array(self, array: Any) -> Any:
        owner = views.bases(array)[-1]
        if isinstance(owner, mmap.mmap):
            raise pickle.PicklingError("it is mapped from a file")
        if array.size:
            self.arrays.append(views.Array(array, id(owner), views.root_of(array)))
        return NotImplemented if array.dtype.hasobject else (int, ())
