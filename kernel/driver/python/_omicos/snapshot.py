"""Saves the kernel's state to a file, and loads it into another kernel.

The file is a run of pickles that share one memo, so that two names for one
object stay so: a header, each variable in the order of its making, and the rest.
"""

from __future__ import annotations

import ast
import contextlib
import importlib
import linecache
import pickle
import re
import sys
import warnings
from types import ModuleType
from typing import TYPE_CHECKING, Any, BinaryIO

from . import logs, names, pickling, sets, settings, views
from .main import message_of

if TYPE_CHECKING:
    from .main import Shell

FORMAT = 2
_PAST_RESULT = re.compile(r"_+|_i+|_i?\d+|_[iod]h|In|Out")
_FIGURES = "the open figures"
_NOT_STATE = ("typing", "__future__", "_thread")


class _LimitedFile:
    def __init__(self, file: BinaryIO, limit: int) -> None:
        self.file, self.limit = file, limit

    def write(self, data: Any) -> None:
        if self.file.tell() + memoryview(data).nbytes > self.limit:
            raise OSError(
                f"the variables need more than the {self.limit:,} bytes that there is room for"
            )
        self.file.write(data)


def _is_data(name: str, value: Any) -> bool:
    return not name.startswith("__") and not (callable(value) or isinstance(value, ModuleType))


def _class_data(target: str, value: Any) -> dict[str, Any]:
    attributes = vars(value).items() if type(value) is type else ()
    return {
        f"{target}.{name}": attribute
        for name, attribute in attributes
        if _is_data(name, attribute) and not hasattr(attribute, "__get__")
    }


def _module_data() -> dict[str, Any]:
    """The globals of the user's own modules, which their functions may have changed."""
    data = {}
    for module_name, module in list(sys.modules.items()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and not re.search(r"-packages/|/lib(64)?/python3", path):
            for name, value in vars(module).items():
                target = f"__import__('sys').modules[{module_name!r}].{name}"
                if _is_data(name, value) and type(value).__module__ not in _NOT_STATE:
                    data[target] = value
                elif type(value) is type and value.__module__ == module_name:
                    data.update(_class_data(target, value))
    return data


class _Contents:
    """What goes into a file: values by the target that they will be assigned to."""

    def __init__(self, shell: Shell, cells: list[str]) -> None:
        self.namespace, hidden = shell.user_ns, shell.user_ns_hidden
        self.history = settings.History(cells, self.namespace)
        self.values: dict[str, Any] = {}
        self.arrays: dict[str, list[views.Array]] = {}
        self.reads: set[str] = set()
        self.definitions: dict[str, str] = {}
        self.unfaithful: list[dict[str, object]] = []
        for name, value in list(self.namespace.items()):
            if _PAST_RESULT.fullmatch(name) and name not in self.history.last_bound:
                self.unfaithful.append(
                    {"names": [name], "why": "an earlier cell's input or result", "implicit": True}
                )
            elif not (
                name in self.history.borrowed
                or name.endswith("__")
                or hidden.get(name, hidden) is value
            ):
                self.add(name, value, [name])
        self.saved = len(self.values) + len(self.history.borrowed)
        for name in list(self.definitions):
            for target, value in _class_data(name, self.namespace.get(name)).items():
                self.add(target, value, [])
        for target, value in _module_data().items():
            self.add(target, value, [])
        self.add_settings()
        for name in sets.built_otherwise(cells):
            self.note_order(name)
        self.add(_FIGURES, settings.open_figures(), [])

    def add(self, target: str, value: Any, variables: list[str]) -> None:
        probe = pickling.Probe(self.namespace)
        try:
            probe.dump(value)
            for name in probe.classes - self.definitions.keys():
                self.definitions[name] = self.statement(self.history.last_bound.get(name), name)
        except Exception as error:
            why = message_of(error) if variables else f"{target}: {message_of(error)}"
            self.unfaithful.append({"names": variables, "why": why})
            return
        self.values[target], self.arrays[target] = value, probe.arrays
        self.reads |= probe.reads
        if probe.reorders_sets():
            name = target.rpartition(".")[2]  # code knows a class's or a module's data by that
            self.note_order(name if variables and not sets.is_flat(value) else sets.order_of(name))

    def note_order(self, name: str) -> None:
        why = "a set would come back in another order"
        self.unfaithful.append({"names": [name], "why": why, "reordered": True})

    def statement(self, number: int | None, subject: str) -> str:
        """The text of a statement that must run again, if it would do the same."""
        if number is None:
            raise ValueError(f"no cell shows how {subject} was defined")
        statement = self.history.statements[number]
        if changed := self.history.changed_since(number):
            raise ValueError(f"{subject} used {changed[0]}, which has changed since")
        if isinstance(statement, (ast.For, ast.While, ast.With)):
            raise ValueError(f"{subject} was defined in the middle of other work")
        self.reads |= set(names.needed_by([ast.unparse(statement)]))
        return ast.unparse(statement)

    def add_settings(self) -> None:
        self.calls = []
        for number in self.history.setting_calls():
            try:
                self.calls.append(self.statement(number, "a setting"))
            except ValueError as error:
                self.unfaithful.append({"names": [], "why": str(error)})
        for callee in self.history.buried_setting_calls():
            why = f"{callee}() changes a setting inside a block or a function"
            self.unfaithful.append({"names": [], "why": why})
        self.assigned = []
        for target, value in logs.targets(self.history.configures_logging()).items():
            self.add(target, value, [])
            self.assigned += [target] * (target in self.values)
        for target in sorted(self.history.assigned_settings()):
            with contextlib.suppress(Exception):  # its statement may never have run
                self.add(target, eval(target, self.namespace), [])
                self.assigned += [target] * (target in self.values)


def save(shell: Shell, path: str, limit: int, cells: list[str]) -> dict[str, object]:
    with warnings.catch_warnings():
        filters = list(warnings.filters)
        warnings.simplefilter("ignore")
        contents = _Contents(shell, cells)
        roots, parted = views.sharing(contents.values, contents.arrays)
        figures = contents.values.pop(_FIGURES, [])
        late = {target: contents.values.pop(target) for target in contents.assigned}
        header = {
            "format": FORMAT,
            "process": settings.of_process(),
            "modules": [name for name in sys.modules if not name.startswith("_omicos")],
            "borrowed": contents.history.borrowed,
            "definitions": contents.definitions,
            "targets": list(contents.values),
            "calls": contents.calls,
            "lines": {k: v for k, v in linecache.cache.items() if len(v) == 4 and v[1] is None},
        }
        with open(path, "wb") as file:
            pickler = pickling.Pickler(_LimitedFile(file, limit), shell.user_ns)
            pickler.shared_roots = roots
            for value in (
                header,
                *contents.values.values(),
                (late, settings.of_libraries(), filters),
                figures,
            ):
                pickler.dump(value)
    shared = [
        {"names": [name for name in group if name.isidentifier()], "why": "arrays share memory"}
        for group in parted
    ]
    reads = contents.reads | ({"<any>"} if contents.reads & names.LOOKS_UP_NAMES else set())
    reads |= set(map(sets.order_of, contents.reads))
    return {
        "saved": contents.saved,
        "unfaithful": contents.unfaithful + shared,
        "reads": sorted(reads),
        "logs": logs.files(),
    }


class _Unpickler(pickle.Unpickler):
    """Runs a class's statement when the first object needs it."""

    namespace: dict[str, Any]
    definitions: dict[str, str]

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__" and (code := self.definitions.pop(name.partition(".")[0], None)):
            exec(code, self.namespace)
        return super().find_class(module, name)


def load(shell: Shell, path: str) -> bool:
    namespace = shell.user_ns

    def assign(target: str, value: object) -> None:
        if target.isidentifier():
            namespace[target] = value
        else:
            exec(f"{target} = _omicos_value", namespace, {"_omicos_value": value})

    def borrow(sources: dict[str, tuple[str, str]]) -> None:
        for name, source in sources.items():
            with contextlib.suppress(AttributeError):  # a function may have made it
                namespace[name] = settings.fetch(*source)

    with open(path, "rb") as file:
        unpickler = _Unpickler(file)
        header = unpickler.load()
        if header["format"] != FORMAT:
            raise ValueError("these variables were saved by another version of omicos")
        unpickler.namespace, unpickler.definitions = namespace, header["definitions"]
        settings.restore_process(header["process"])
        linecache.cache.update(header["lines"])
        for module in header["modules"]:
            with contextlib.suppress(Exception):  # some are made by others, under odd names
                importlib.import_module(module)
        borrow(header["borrowed"])
        for target in header["targets"]:
            assign(target, unpickler.load())
        borrow(header["borrowed"])  # the user's modules now hold their saved objects
        assigned, library_calls, filters = unpickler.load()
        for code in header["calls"]:
            exec(code, namespace)
        for target, value in assigned.items():
            assign(target, value)
        # Figures join pyplot as they load, and need its backend chosen.
        for figure in unpickler.load():
            sys.modules["matplotlib.pyplot"].figure(figure)
    for module, function, arguments, keywords in library_calls:
        settings.fetch(module, function)(*arguments, **keywords)
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]
    return True
