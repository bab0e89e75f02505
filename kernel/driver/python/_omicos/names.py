"""Which of the user's variables a cell reads and writes, by its text and by what it has rebound."""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import linecache
import operator
import re
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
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
# These work in place even if their value is used.
_CHANGES_ITS_OWNER = re.compile(r"(partial_)?fit(_\w+)?|train|pop\w*|setdefault")
_SCALARS = (int, float, bool, str, type(None))
# The code that last wrote each variable.
_setters: dict[str | None, str] = {}
_INTERPOLATING = ("system", "getoutput", "run_line_magic", "query", "eval")
_WRAPPING_MAGICS = ("time", "timeit", "capture", "prun")


def root_of(node: ast.AST) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class _Usage(ast.NodeVisitor):
    def __init__(self, namespace: Mapping[str, Any], callers: tuple[CodeType, ...] = ()) -> None:
        self.namespace, self.callers = namespace, callers
        self.reads: set[str | None] = set()
        self.bound: set[str | None] = set()
        self.changed: set[str | None] = set()
        # Only some branches bind these, and the others are read after such a branch.
        self.maybe_bound: set[str | None] = set()
        self.maybe_read: set[str | None] = set()
        # The names that each branch is sure to bind.
        self.branches: list[set[str | None]] = []

    def read(self, names: Iterable[str | None]) -> None:
        for name in set(names) - self.bound:
            (self.maybe_read if name in self.maybe_bound else self.reads).add(name)

    def visit_all(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            self.visit(node)

    def visit_one_of(self, *branches: Iterable[ast.AST]) -> None:
        before, ends = self.bound, []
        for branch in branches:
            self.bound = set(before)
            self.visit_all(branch)
            ends.append(self.bound)
        self.bound = set.intersection(*ends)
        self.branches += (end - self.bound for end in ends)
        self.maybe_bound |= set.union(*ends) - self.bound

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self.visit_one_of(node.body, node.orelse)

    def visit_Try(self, node: ast.Try) -> None:
        self.visit_one_of(node.body + node.orelse, *([handler] for handler in node.handlers))
        self.visit_all(node.finalbody)

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.bound.add(node.id)
        else:
            self.read([node.id])

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit_all([node.value, *node.targets])

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit_all([node.annotation, *([node.value, node.target] if node.value else [])])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit_all([node.value, node.target])

    def visit_For(self, node: ast.For) -> None:
        self.visit_all([node.iter, node.target, *node.body, *node.orelse])

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.read([root_of(node.target)])
        self.generic_visit(node)

    def visit_alias(self, node: ast.alias) -> None:
        self.bound.add(node.asname or node.name)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        method = getattr(node.func, "attr", "")
        if method in _INTERPOLATING:
            texts = (str(part.value) for part in node.args if isinstance(part, ast.Constant))
            self.read(re.findall(r"[{$@](\w+)", " ".join(texts)))
        elif _CHANGES_ITS_OWNER.fullmatch(method):
            self.changed.add(root_of(node.func))
        elif code := own_code(self.namespace.get(getattr(node.func, "id", "")), self.namespace):
            self.follow_call(node, code)

    def follow_call(self, call: ast.Call, code: CodeType) -> None:
        """Note the globals and the arguments that one of the user's functions changes in place."""
        if code in self.callers or len(self.callers) > 2:
            return
        inner = _Usage(self.namespace, (*self.callers, code))
        inner.visit_all(body_of(code))
        arguments = dict(zip(code.co_varnames[: code.co_argcount], call.args))
        arguments.update((given.arg, given.value) for given in call.keywords if given.arg)
        for name in inner.changed - inner.bound:
            if name in arguments:
                self.changed.add(root_of(arguments[name]))
            elif name not in code.co_varnames + code.co_cellvars:
                self.changed.add(name)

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
            elif arguments := [*call.args, *(given.value for given in call.keywords)]:
                self.changed.add(root_of(arguments[0]))

    def generic_visit(self, node: ast.AST) -> None:
        if isinstance(node, (*_SCOPES, *_COMPREHENSIONS)):
            inner = list(ast.walk(node))
            names = [n for n in inner if isinstance(n, ast.Name)]
            local = {n.id for n in names if not isinstance(n.ctx, ast.Load)}
            local |= {n.arg for n in inner if isinstance(n, ast.arg)}
            self.read({n.id for n in names} - local)
            # These are evaluated outside, as in [x for x in x] and lambda x=x: x.
            self.visit_all(getattr(getattr(node, "args", None), "defaults", []))
            self.visit_all(first.iter for first in getattr(node, "generators", [])[:1])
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


def own_code(value: Any, namespace: Mapping[str, Any]) -> CodeType | None:
    is_own = type(value) is FunctionType and value.__globals__ is namespace
    return value.__code__ if is_own else None


@functools.lru_cache(maxsize=256)
def body_of(code: CodeType) -> list[ast.stmt]:
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                return node.body
    return []


def hold(code: str, namespace: Mapping[str, Any]) -> dict[str, Callable[[], Any]]:
    """Get at the values that a cell may replace, without keeping a large one alive."""
    held: dict[str, Callable[[], Any]] = {}
    for name in namespace.keys() & re.findall(r"\b(\w+) *=(?!=)", code):
        if type(namespace[name]) in _SCALARS:
            held[name] = functools.partial(lambda value: value, namespace[name])
        else:
            with contextlib.suppress(TypeError):
                held[name] = weakref.ref(namespace[name])
    return held


def _read_through_functions(usage: _Usage) -> None:
    """What the user's functions, and the methods of their classes, read, their caller reads."""
    namespace, pending = usage.namespace, list(usage.reads | usage.bound | usage.maybe_bound)
    while pending:
        value = namespace.get(pending.pop() or "")
        kind = value if type(value) is type else type(value)
        is_own_class = type(kind) is type and kind.__module__ == "__main__"
        for function in vars(kind).values() if is_own_class else [value]:
            if code := own_code(function, namespace):
                inner = set(names_in(code)) - usage.reads - usage.bound - usage.maybe_bound
                usage.reads |= inner
                pending += inner


def _draw_through_axes(usage: _Usage) -> None:
    """A cell that names axes is taken to draw on them, and so on their figure."""
    axes_type = getattr(sys.modules.get("matplotlib.axes"), "Axes", None)
    if axes_type is None:
        return
    figures = set()
    for name in usage.reads | usage.maybe_read | usage.bound:
        value: Any = usage.namespace.get(name or "")
        if type(value) is sys.modules["numpy"].ndarray:
            value = value.flat[0] if value.size else None
        elif type(value) in (list, tuple, dict):
            value = next(iter(value.values() if type(value) is dict else value), None)
        if issubclass(type(value), axes_type) and value.figure is not None:
            usage.changed.add(name)
            figures.add(object.__hash__(value.figure.figure))  # the first may be a subfigure
    for name, value in list(usage.namespace.items()) if figures else []:
        if object.__hash__(value) in figures and not str(name).startswith("_"):
            usage.read([name])
            usage.changed.add(name)


def _changed_in_place(usage: _Usage) -> Iterator[str]:
    """All names of what was changed in place, and the named lists and dicts that hold it."""
    values = (usage.namespace.get(name or "") for name in usage.changed)
    changed = {object.__hash__(value) for value in values if type(value) not in _SCALARS}
    for name, value in list(usage.namespace.items()) if changed else []:
        holds = name in usage.reads and type(value) in (list, tuple, dict) and len(value) <= 10_000
        items = (value.values() if type(value) is dict else value) if holds else []
        if not changed.isdisjoint(map(object.__hash__, (value, *items))):
            yield name


def used_by(
    code: str,
    namespace: Mapping[str, Any],
    ids: Mapping[str, int],
    held: Mapping[str, Callable[[], Any]],
    finished: bool,
) -> dict[str, list[str]]:
    """ids and held are from before the cell ran, or ids from when it used the run's first file."""
    usage = _Usage(namespace)
    try:
        usage.visit(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    _read_through_functions(usage)
    _draw_through_axes(usage)
    now = dict(namespace)
    differs = map(operator.ne, map(ids.get, now), map(object.__hash__, now.values()))
    rebound: set[str | None] = set(itertools.compress(now, differs))
    rebound |= {name for name in held if held[name]() is not now.get(name)}
    # Equal small values are one object, so other signs must show that a branch has set them again.
    small = {name for name in usage.maybe_bound if type(now.get(name or "")) in _SCALARS}
    taken = [branch for branch in usage.branches if finished and (branch - usage.bound) & rebound]
    rebound |= small.intersection(set().union(*taken))
    rebound |= {name for name in small if finished and _setters.get(name) == code}
    bound = usage.bound | usage.maybe_bound
    kept = (bound - usage.bound if finished else bound) - rebound
    # A new value may lie where the old one did. If that cannot be told, both may matter.
    reads = usage.reads | (usage.maybe_read - rebound) | (kept - held.keys())
    # In df = annotate(df), the same object may come back changed.
    unchanged = {n for n in held if n not in usage.reads or type(held[n]()) in _SCALARS}
    writes = bound - (kept & unchanged)
    for name in (*rebound, *_changed_in_place(usage)):
        # IPython rebinds names such as _ and _i2 in every cell.
        if type(name) is str and (name in usage.changed or not name.startswith("_")):
            writes.add(name)
    _setters.update(dict.fromkeys(writes, code))

    def variables(names: set[str | None]) -> list[str]:
        # Importing a module again changes nothing.
        return sorted(n for n in names if n and type(namespace.get(n, ast)) is not ModuleType)

    deleted = sorted(name for name in usage.reads if name and name in ids and name not in now)
    return {"reads": variables(reads) + deleted, "writes": variables(writes)}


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
    needed = {name for name in usage.reads | usage.maybe_read if name}
    return sorted(needed | ({"<any>"} if needed & LOOKS_UP_NAMES else set()))


def _names_in_text(call: ast.Call) -> bool:
    """Magics, shell commands and pandas' expressions name variables inside strings."""
    return bool(re.search(r"^get_ipython\(\)\.|\.(query|eval)$", ast.unparse(call.func)))
