"""Sets that a pickle would bring back in another order, and the code that could tell."""

from __future__ import annotations

import ast
import contextlib
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

# A pickle has one of these for each set: an opcode, and that which puts it in the memo.
_MARKS = (b"\x8f\x94", b"\x91\x94")
_NEW_SETS = "new sets"
_BLIND_CALLS = ("len", "sorted", "isin")


def may_hold(pickled: Any) -> bool:
    return isinstance(pickled, bytes) and any(mark in pickled for mark in _MARKS)


def _text_hashes_alike() -> bool:
    seed = "" if sys.flags.ignore_environment else os.getenv("PYTHONHASHSEED", "")
    return not sys.flags.hash_randomization or (seed.isdigit() and seed != "0")


def _hashes_alike(item: Any) -> bool:
    """Whether it has the same hash in the process that loads it."""
    if isinstance(item, (tuple, frozenset)):
        return all(map(_hashes_alike, item))
    if isinstance(item, (str, bytes)):
        return _text_hashes_alike()
    return hasattr(item, "real") and item == item  # NaN is hashed by its address


def _is_private(found: Any) -> bool:
    return type(next(iter(found))).__module__.startswith("matplotlib.")


def reordered(pickled: Iterable[Any], private: set[int]) -> bool:
    """Whether a set among these objects would change its order, other than a library's own."""
    return any(
        isinstance(found, (set, frozenset))
        and len(found) > 1
        and id(found) not in private
        and not _is_private(found)
        and not (all(map(_hashes_alike, found)) and list(set(iter(found))) == list(found))
        for found in pickled
    )


def held_privately(value: Any) -> list[int]:
    """The ids of the sets that an object of a library keeps for itself."""
    if type(value).__module__ == "__main__" or not type(value).__dictoffset__:
        return []
    return [
        id(held)
        for name, held in getattr(value, "__dict__", {}).items()
        if isinstance(held, (set, frozenset)) and str(name).startswith("_")
    ]


def is_flat(value: Any) -> bool:
    """Whether it is a set whose members come out of sorted() with no order of their own."""
    return type(value) in (set, frozenset) and not any(
        isinstance(item, (tuple, frozenset)) or type(item).__module__ == "__main__"
        for item in value
    )


def order_of(name: str) -> str:
    """Stands among the names that code reads, for a use of a set that follows its order."""
    return f"the order of {name}"


def orders_read(cells: list[str], needed: list[str]) -> list[str]:
    """For the needed names and all attributes, unless they are only searched, counted or sorted."""
    nodes: list[ast.AST] = []
    for code in cells:
        with contextlib.suppress(SyntaxError, ValueError):
            nodes += ast.walk(ast.parse(code))
    blind: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Compare):
            blind.update(node.comparators)
        elif isinstance(node, ast.Call) and not node.keywords:
            callee = getattr(node.func, "id", getattr(node.func, "attr", ""))
            blind.update(node.args if callee in _BLIND_CALLS else ())
    words, attributes = set(), set()
    for node in set(nodes) - blind:
        builds = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("set", "frozenset")
        if builds or isinstance(node, (ast.Set, ast.SetComp)):
            attributes.add(_NEW_SETS)
        elif isinstance(node, ast.Name):
            words.add(node.id)
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.Constant):  # magics and queries name variables in strings
            words.update(re.findall(r"\w+", str(node.value)))
    return sorted(map(order_of, attributes | words.intersection(needed)))


def built_otherwise(history: list[str]) -> list[str]:
    """The name for sets that later cells build, if they would differ from those of earlier ones."""
    name = order_of(_NEW_SETS)
    return [] if _text_hashes_alike() or name not in orders_read(history, []) else [name]
