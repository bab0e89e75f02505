"""What cells changed outside their variables: the process, and libraries' settings."""

from __future__ import annotations

import ast
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import names

_SETTING_CALL = re.compile(
    r"\.(set|set_\w+|setLevel|seterr|use|rc|rcdefaults|reset_\w+|basicConfig|register\w*|enable\w*"
    r"|disable\w*|pandas|\w+_defaults|rcParams\.update|options\.\w+)$"
)
_SETTING_MAGICS = ("matplotlib", "config", "load_ext", "autoreload", "precision", "xmode", "alias")
# Saved as they are at the end, so statements that change them need not run again.
_SAVED_WHOLE = re.compile(r"(os\.environ|sys\.path|[\w.]*rcParams\[)")
_SCALARS = (int, float, complex, str, bytes, bool, type(None))


class History:
    """The statements that have run, and what must be done about them after a load."""

    def __init__(self, cells: list[str], namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.statements: list[ast.stmt] = []
        for code in cells:
            with contextlib.suppress(SyntaxError, ValueError):
                self.statements += ast.parse(code).body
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
            and self.is_library(node)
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


def of_libraries() -> list[tuple[str, str, tuple[Any, ...], dict[str, Any]]]:
    """Calls that bring back random states and well-known settings, however they were made."""
    calls: list[tuple[str, str, tuple[Any, ...], dict[str, Any]]] = []
    loaded = sys.modules.get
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
