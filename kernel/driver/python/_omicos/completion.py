"""Completes a line from live objects. It follows attributes and keys, and calls nothing."""

from __future__ import annotations

import ast
import builtins
import inspect
import keyword
import os
import pkgutil
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .main import Shell

UNKNOWN = object()
MAX_MATCHES = 500

_CHAIN = r"""(?<![\w.\])])([^\W\d]\w*(?:\.\w+|\[(?:'[^']*'|"[^"]*"|-?\d+)\])*)"""
_ATTRIBUTE = re.compile(_CHAIN + r"\.$")
_CALLEE = re.compile(_CHAIN + "$")
_STRING = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|['"](?P<open>.*)$""")


def resolve(expression: str, namespace: Mapping[str, Any]) -> Any:
    def value_of(node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            return namespace[node.id] if node.id in namespace else getattr(builtins, node.id)
        if isinstance(node, ast.Attribute):
            return getattr(value_of(node.value), node.attr)
        if not isinstance(node, ast.Subscript):
            raise LookupError
        container, key = value_of(node.value), ast.literal_eval(node.slice)
        if isinstance(container, Mapping) and key not in container:
            raise LookupError  # a defaultdict would gain the key
        return container[key]

    try:
        return value_of(ast.parse(expression, mode="eval").body)
    except Exception:
        return UNKNOWN


def _keys(value: Any) -> list[str]:
    if hasattr(value, "obs_names"):
        keys = [*value.var_names, *value.obs_names]
    elif hasattr(value, "_ipython_key_completions_"):
        keys = value._ipython_key_completions_()
    else:
        keys = value.keys() if hasattr(value, "keys") else getattr(value, "obj", [])
    return [key for key in keys if isinstance(key, str)]


def _paths(typed: str) -> list[str]:
    folder, start = os.path.split(typed)
    try:
        entries = list(os.scandir(os.path.expanduser(folder) or "."))
    except (OSError, ValueError):
        return []
    return [
        typed[: len(typed) - len(start)] + entry.name + "/" * entry.is_dir()
        for entry in entries
        if entry.name.startswith(start) and (start or not entry.name.startswith("."))
    ]


def _enclosing(line: str) -> tuple[str, str]:
    """Return the innermost open bracket and the text before it."""
    blanked = _STRING.sub(lambda string: " " * len(string[0]), line)
    depth = 0
    for i in range(len(line) - 1, -1, -1):
        depth += (blanked[i] in ")]}") - (blanked[i] in "([{")
        if depth < 0:
            return line[i], line[:i]
    return "", ""


def _enclosing_value(line: str, bracket: str, namespace: Mapping[str, Any]) -> Any:
    opening, before = _enclosing(line)
    callee = _CALLEE.search(before)
    if opening == "[" and not callee:  # a list, as in frame[["a", "b
        return _enclosing_value(before, bracket, namespace)
    return resolve(callee[1], namespace) if callee and opening == bracket else UNKNOWN


def _parameters(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p.name + "=" for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _candidates(line: str, shell: Shell) -> tuple[str, Iterable[str]]:
    namespace = shell.user_ns
    strings = list(_STRING.finditer(line))
    if strings and strings[-1]["open"] is not None:
        typed, container = strings[-1]["open"], _enclosing_value(line, "[", namespace)
        return typed, _paths(typed) if container is UNKNOWN else _keys(container)
    if re.fullmatch(r"\s*%%?\w*", line):
        return line.strip(), shell.magic_names()
    if re.match(r"\s*(!|%(cd|ls|run|cat|load)\s)", line):
        typed = re.split(r"[\s!]", line)[-1]
        return typed, _paths(typed)
    typed = re.split(r"\W", line)[-1]
    before = line[: len(line) - len(typed)]
    if re.fullmatch(r"\s*(import|from)\s+", before):
        return typed, [*sys.builtin_module_names, *(m.name for m in pkgutil.iter_modules())]
    if package := re.fullmatch(r"\s*(?:from|import)\s+([\w.]+?)(?:\.|\s+import\s.*)", before):
        return typed, dir(sys.modules[package[1]]) if package[1] in sys.modules else []
    if before.endswith("."):
        owner = _ATTRIBUTE.search(before)
        value = resolve(owner[1], namespace) if owner else UNKNOWN
        return typed, [] if value is UNKNOWN else dir(value)
    parameters = _parameters(_enclosing_value(before, "(", namespace))
    return typed, [*parameters, *namespace, *vars(builtins), *keyword.kwlist]


def complete(line: str, shell: Shell) -> dict[str, object]:
    typed, candidates = _candidates(line[-2000:], shell)
    matches = {
        name
        for name in candidates
        if isinstance(name, str) and name.startswith(typed) and (typed or not name.startswith("_"))
    }
    ordered = sorted(matches, key=lambda name: (not name.endswith("="), name.lower(), name))
    return {"typed": typed, "matches": ordered[:MAX_MATCHES]}
