"""Answers the owner's questions about what the kernel holds."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

from . import completion, variables

if TYPE_CHECKING:
    from .main import Shell

MAX_COLUMNS = 500
MAX_FIELD = 200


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
    first, count, name = argument.split("\n", 2)
    return table(
        completion.resolve(name, shell.user_ns), slice(int(first), int(first) + int(count))
    )


def _about_state(shell: Shell, question: str, arguments: list[str]) -> object:
    from . import names, snapshot

    if question == "reads":
        return names.needed_by([shell.as_python(code) for code in arguments])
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


def _field(value: object) -> str:
    is_float = isinstance(value, float) or type(value).__name__.startswith("float")
    return f"{value:.6g}" if is_float else str(value)[:MAX_FIELD]


def table(value: Any, rows: slice) -> dict[str, object]:
    if type(value).__name__ == "AnnData":
        value = value.obs
    shape = getattr(value, "shape", None)
    if not isinstance(shape, tuple) or len(shape) not in (1, 2):
        raise TypeError("only data frames and arrays of one or two dimensions are tables")
    if hasattr(value, "iloc"):
        part = value.iloc[rows]
        part = (part.to_frame() if part.ndim == 1 else part).iloc[:, :MAX_COLUMNS]
        columns = [part.index.name or "", *part.columns]
        records = list(part.itertuples(name=None))
    else:
        part = (value.tocsr() if hasattr(value, "tocsr") else value)[rows]
        part = part.reshape(-1, 1) if len(part.shape) == 1 else part[:, :MAX_COLUMNS]
        columns = ["", *range(part.shape[1])]
        dense = (part.toarray() if hasattr(part, "toarray") else part).tolist()
        records = [(number, *row) for number, row in enumerate(dense, rows.start)]
    return {
        "columns": [str(column) for column in columns],
        "rows": [[_field(field) for field in record] for record in records],
        "totalRows": int(value.shape[0]),
        "totalColumns": int(value.shape[1]) if len(value.shape) == 2 else 1,
    }
