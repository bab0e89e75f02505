"""What cells changed outside their variables: the process, and libraries' settings."""

from __future__ import annotations

import ast
import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import names

_SETTING_CALL = re.compile(
    r"\.(set|set_\w+|setLevel|setlocale|seterr|umask|use|rc|rcdefaults|reset_\w+|register\w*|enable\w*"
    r"|disable\w*|pandas|\w+_defaults|rcParams\.update|options\.\w+)$"
)
_SETTING_MAGICS = ("matplotlib", "config", "load_ext", "autoreload", "precision", "xmode", "alias")
# Saved as they are at the end, so statements that change them need not run again.
_SAVED_WHOLE = re.compile(r"(os\.environ|sys\.path|[\w.]*rcParams\[)")
# Libraries whose usual settings are saved as they are, wherever they were made.
_WELL_KNOWN = ("matplotlib", "seaborn", "numpy", "pandas", "scanpy", "sklearn", "logging", "torch")
_SCANPY_SETTINGS = (
    "verbosity n_jobs figdir writedir cachedir datasetdir autosave autoshow plot_suffix "
    "file_format_figs file_format_data _frameon _vector_friendly _transparent"
)
_SCALARS = (int, float, complex, str, bytes, bool, type(None))


class History:
    """The statements that have run, and what must be done about them after a load."""

    def __init__(self, cells: list[str], namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.statements: list[ast.stmt] = []
        for code in cells:
            with contextlib.suppress(SyntaxError, ValueError):
                self.statements += _statements(code)
        self.last_bound = {
            name: number
            for number, statement in enumerate(self.statements)
            for name in _bound_by(statement)
        }
        self.borrowed = dict(self.find_borrowed())

    def nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self.statements for node in ast.walk(statement))

    def is_library(self, node: ast.AST) -> bool:
        root = names.root_of(node) or ""
        return isinstance(self.namespace.get(root), ModuleType) or root in self.borrowed

    def is_class(self, node: ast.AST) -> bool:
        return isinstance(self.namespace.get(names.root_of(node) or ""), type)

    def configures_logging(self) -> bool:
        calls = ("addHandler", "addFilter", "basicConfig", "dictConfig", "fileConfig")
        return any(getattr(node, "attr", None) in calls for node in self.nodes())

    def find_borrowed(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """Variables that are a module's own objects, of which a copy would be cut off from it."""
        for node in self.nodes():
            candidates = []
            if isinstance(node, ast.ImportFrom) and node.module in sys.modules:
                every = [ast.alias(name) for name in vars(sys.modules[node.module])]
                aliases = every if node.names[0].name == "*" else node.names
                candidates = [(a.asname or a.name, node.module, a.name) for a in aliases]
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute):
                root, _, path = ast.unparse(node.value).partition(".")
                if isinstance(module := self.namespace.get(root), ModuleType):
                    candidates = [(ast.unparse(node.targets[0]), module.__name__, path)]
            for name, module_name, path in candidates:
                with contextlib.suppress(Exception):
                    value = self.namespace[name]
                    if not isinstance(value, _SCALARS) and fetch(module_name, path) is value:
                        yield name, (module_name, path)

    def assigned_settings(self) -> set[str]:
        """Targets such as sc.settings.verbosity, whose present values are to be saved."""
        targets = (
            node
            for node in self.nodes()
            if isinstance(node, (ast.Attribute, ast.Subscript))
            and isinstance(node.ctx, ast.Store)
            and (self.is_library(node) or self.is_class(node))
        )
        return {text for text in map(ast.unparse, targets) if not _SAVED_WHOLE.match(text)}

    def setting_calls(self) -> Iterator[int]:
        for number, statement in enumerate(self.statements):
            call = statement.value if isinstance(statement, ast.Expr) else None
            if not isinstance(call, ast.Call):
                continue
            callee = ast.unparse(call.func)
            if callee == "get_ipython().run_line_magic":
                if getattr(call.args[0], "value", None) in _SETTING_MAGICS:
                    yield number
            elif self.is_library(call.func) and _SETTING_CALL.search("." + callee):
                yield number

    def buried_setting_calls(self) -> Iterator[str]:
        """Settings of other libraries, which may or may not have been made, and with any values."""
        outermost = set(map(id, self.statements))
        for node in self.nodes():
            if id(node) in outermost or not isinstance(node, ast.Expr):
                continue
            if isinstance(node.value, ast.Call) and self.is_library(node.value.func):
                root, callee = names.root_of(node.value.func) or "", ast.unparse(node.value.func)
                module = (self.borrowed.get(root) or [self.namespace[root].__name__])[0]
                if _SETTING_CALL.search("." + callee) and module.split(".")[0] not in _WELL_KNOWN:
                    yield callee

    def changed_since(self, number: int) -> list[str]:
        """The variables that a statement read and a later one set, so that it cannot run again."""
        read = names.needed_by([ast.unparse(self.statements[number])])
        if isinstance(self.statements[number], ast.ClassDef):
            read = [node.id for node in _outside_bodies(self.statements[number], ast.Name)]
        return [
            name
            for name in read
            if self.last_bound.get(name, -1) > number and not self.is_library(ast.Name(name))
        ]


def _statements(code: str) -> list[ast.stmt]:
    """A cell's statements, with those under %%time or %%capture in the magic's place."""
    found = []
    for statement in ast.parse(code).body:
        call = getattr(statement, "value", None)
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "get_ipython().run_cell_magic":
            magic, *_, body = map(ast.literal_eval, call.args)
            if magic in ("time", "capture"):
                found += _statements(sys.modules["IPython"].get_ipython().transform_cell(body))
                continue
        found.append(statement)
    return found


def _outside_bodies(node: ast.AST, kind: Any) -> Iterator[Any]:
    """The nodes of a kind that are evaluated with the statement, rather than at some later call."""
    if isinstance(node, kind):
        yield node
    is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not (is_function and field == "body"):
                yield from _outside_bodies(child, kind)


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        return {statement.name}
    found = _outside_bodies(statement, (ast.Name, ast.ClassDef, ast.FunctionDef))
    return {
        getattr(node, "id", None) or node.name
        for node in found
        if not isinstance(getattr(node, "ctx", None), ast.Load)
    }


def fetch(module: str, path: str) -> Any:
    value: Any = sys.modules[module]
    for attribute in path.split("."):
        value = getattr(value, attribute)
    return value


def of_process() -> dict[str, Any]:
    """What must be in place before any import."""
    from .main import environ_at_start

    changed = {k: v for k, v in os.environ.items() if environ_at_start.get(k) != v}
    removed = [name for name in environ_at_start if name not in os.environ]
    return {"cwd": os.getcwd(), "path": sys.path, "environ": changed, "removed": removed}


def restore_process(state: dict[str, Any]) -> None:
    os.chdir(state["cwd"])
    sys.path[:] = state["path"]
    os.environ.update(state["environ"])
    for name in state["removed"]:
        os.environ.pop(name, None)


def open_figures() -> list[Any]:
    """The figures that pyplot can still draw on, the current one last."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [one.canvas.figure for one in helpers.Gcf.get_all_fig_managers()] if helpers else []


def _set_scanpy(name: str, value: object) -> None:
    setattr(sys.modules["scanpy"].settings, name, value)


def of_libraries() -> list[tuple[str, str, tuple[Any, ...], dict[str, Any]]]:
    """Calls that bring back random states and well-known settings, however they were made."""
    calls: list[tuple[str, str, tuple[Any, ...], dict[str, Any]]] = []
    loaded = sys.modules.get
    calls.append(("sys", "setrecursionlimit", (sys.getrecursionlimit(),), {}))
    # This also makes loggers forget which levels were enabled.
    calls.append(("logging", "disable", (logging.root.manager.disable,), {}))
    if csv := loaded("_csv"):
        calls.append(("_csv", "field_size_limit", (csv.field_size_limit(),), {}))
    if sklearn := loaded("sklearn"):
        calls.append(("sklearn", "set_config", (), sklearn.get_config()))
    if scanpy := loaded("scanpy"):
        for name in _SCANPY_SETTINGS.split():
            if hasattr(scanpy.settings, name):
                calls.append((__name__, "_set_scanpy", (name, getattr(scanpy.settings, name)), {}))
    if random := loaded("random"):
        calls.append(("random", "setstate", (random.getstate(),), {}))
    if draws := loaded("numpy.random"):
        calls.append(("numpy.random", "set_state", (draws.get_state(legacy=False),), {}))
    if torch := loaded("torch"):
        calls.append(("torch", "set_rng_state", (torch.get_rng_state(),), {}))
        if torch.cuda.is_initialized():
            calls.append(("torch", "cuda.set_rng_state_all", (torch.cuda.get_rng_state_all(),), {}))
    if numpy := loaded("numpy"):
        calls.append(("numpy", "set_printoptions", (), numpy.get_printoptions()))
        calls.append(("numpy", "seterr", (), numpy.geterr()))
    if matplotlib := loaded("matplotlib"):
        style = {k: v for k, v in dict.items(matplotlib.rcParams) if not k.startswith("backend")}
        style.pop("interactive", None)
        calls.append(("matplotlib", "rcParams.update", (style,), {}))
    if pandas := loaded("pandas"):
        for key, option in pandas._config.config._registered_options.items():
            if (value := pandas.get_option(key)) is not option.defval:
                calls.append(("pandas", "set_option", (key, value), {}))
    if decimal := loaded("decimal"):
        calls.append(("decimal", "setcontext", (decimal.getcontext(),), {}))
    return calls
