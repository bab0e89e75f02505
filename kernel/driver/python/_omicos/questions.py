"""Answers the owner's questions about what the kernel holds."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

from . import completion, variables

if TYPE_CHECKING:
    from .main import Shell


def answer(shell: Shell, request: str) -> object:
    question, _, argument = request.partition("\n")
    if question == "variables":
        return variables.describe(shell.user_ns, shell.user_ns_hidden)
    if question == "complete":
        return completion.complete(argument, shell)
    if question == "help":
        return describe(argument, completion.resolve(argument, shell.user_ns))
    if question in ("save", "load", "reads"):
        return _about_state(shell, question, argument.split("\x1e"))
    from . import tables

    *lists, name = argument.split("\n", 2)
    rows, columns = ([int(number) for number in numbers.split()] for numbers in lists)
    return tables.table(completion.resolve(name, shell.user_ns), rows, columns)


def _about_state(shell: Shell, question: str, arguments: list[str]) -> object:
    from . import names, sets, snapshot

    if question == "reads":
        cells = [shell.as_python(code) for code in arguments]
        needed = names.needed_by(cells)
        return needed + sets.orders_read(cells, needed)
    if question == "load":
        return snapshot.load(shell, arguments[0])
    history = [shell.as_python(code) for code in arguments[2:]]
    return snapshot.save(shell, arguments[0], int(arguments[1]), history)


def describe(name: str, value: Any) -> str:
    if value is completion.UNKNOWN:
        return ""
    try:
        heading = name + str(inspect.signature(value))
    except (TypeError, ValueError):
        heading = f"{name}: {type(value).__name__}"
    return f"{heading}\n\n{inspect.getdoc(value) or 'It has no documentation.'}"
