"""Which of the user's variables a cell reads and writes, as far as its text shows."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.comprehension)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# A call whose value is dropped works in place, as scanpy's do, unless it is one of these.
_ONLY_SHOWS = re.compile(
    r"^(print|display|len|type|help|repr|plt|sns|np|pd|logging)\b"
    r"|\.(pl|get|plot|show|head|tail|describe|info|value_counts|sum|mean|min|max|unique|nunique"
    r"|keys|values|items|sample|groupby|query|copy|hist|savefig|write\w*|to_\w+)\b"
)
_INTERPOLATING = ("system", "getoutput", "run_line_magic", "query", "eval")
_WRAPPING_MAGICS = ("time", "timeit", "capture", "prun")


def root_of(node: ast.AST) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class _Usage(ast.NodeVisitor):
    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self.reads: set[str | None] = set()
        self.bound: set[str | None] = set()
        self.changed: set[str | None] = set()

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.bound.add(node.id)
        elif node.id not in self.bound:
            self.reads.add(node.id)

    def visit_Assign(self, node: ast.Assign) -> None:
        for part in (node.value, *node.targets):
            self.visit(part)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.reads |= {root_of(node.target)} - self.bound
        self.generic_visit(node)

    def visit_alias(self, node: ast.alias) -> None:
        self.bound.add(node.asname or node.name)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        if getattr(node.func, "attr", "") in _INTERPOLATING:
            texts = (str(part.value) for part in node.args if isinstance(part, ast.Constant))
            self.reads |= set(re.findall(r"[{$@](\w+)", " ".join(texts))) - self.bound

    def visit_Expr(self, node: ast.Expr) -> None:
        self.generic_visit(node)
        call = node.value
        if not isinstance(call, ast.Call):
            return
        callee = ast.unparse(call.func)
        if callee.startswith("get_ipython().run_"):
            magic, *_, code = (ast.literal_eval(argument) for argument in call.args)
            if magic in _WRAPPING_MAGICS:
                self.visit(ast.parse(code))
        elif not _ONLY_SHOWS.search(callee):
            owner = root_of(call.func)
            is_method = not isinstance(self.namespace.get(owner or ""), ModuleType)
            if is_method and isinstance(call.func, ast.Attribute):
                self.changed.add(owner)
            elif call.args:
                self.changed.add(root_of(call.args[0]))

    def generic_visit(self, node: ast.AST) -> None:
        if isinstance(node, (*_SCOPES, *_COMPREHENSIONS)):
            inner = list(ast.walk(node))
            names = [n for n in inner if isinstance(n, ast.Name)]
            local = {n.id for n in names if not isinstance(n.ctx, ast.Load)}
            local |= {n.arg for n in inner if isinstance(n, ast.arg)}
            self.reads |= {n.id for n in names} - local - self.bound
            self.bound.add(getattr(node, "name", None))
            return
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            self.changed.add(root_of(node))
        super().generic_visit(node)


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def used_by(code: str, namespace: Mapping[str, Any]) -> dict[str, list[str]]:
    usage = _Usage(namespace)
    try:
        usage.visit(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    pending = list(usage.reads | usage.bound)
    while pending:  # what the user's functions read, their caller reads
        function = namespace.get(pending.pop() or "")
        if type(function) is FunctionType and function.__globals__ is namespace:
            inner = set(names_in(function.__code__)) - usage.reads - usage.bound
            usage.reads |= inner
            pending += inner

    def variables(names: set[str | None]) -> list[str]:
        # Importing a module again changes nothing.
        return sorted(n for n in names if n and type(namespace.get(n, ast)) is not ModuleType)

    return {"reads": variables(usage.reads), "writes": variables(usage.bound | usage.changed)}


# Code that uses one of these may read any variable.
LOOKS_UP_NAMES = frozenset({"globals", "locals", "vars", "eval", "exec", "who", "whos", "run"})


def needed_by(cells: list[str]) -> list[str]:
    """The names that cells may read before they set them, erring towards more."""
    usage = _Usage({})
    for code in cells:
        try:
            tree = ast.parse(code)
        except (SyntaxError, ValueError):
            continue  # it will not run
        for statement in tree.body:
            bound = set(usage.bound)
            for node in ast.walk(statement):
                if isinstance(node, ast.Call) and _names_in_text(node):
                    usage.reads |= set(re.findall(r"\w+", ast.unparse(node))) - bound
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
                    usage.reads |= {node.id} - bound
            with contextlib.suppress(SyntaxError, ValueError):
                usage.visit(statement)
            if isinstance(statement, (ast.If, ast.Try, ast.For, ast.While)):
                usage.bound = bound  # it may not have set them
    needed = {name for name in usage.reads if name}
    return sorted(needed | ({"<any>"} if needed & LOOKS_UP_NAMES else set()))


def _names_in_text(call: ast.Call) -> bool:
    """Magics, shell commands and pandas' expressions name variables inside strings."""
    return bool(re.search(r"^get_ipython\(\)\.|\.(query|eval)$", ast.unparse(call.func)))
