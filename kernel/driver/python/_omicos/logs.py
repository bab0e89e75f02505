"""The state of the logging module: levels, and handlers that write to a stream or a file."""

from __future__ import annotations

import logging
from typing import Any

_MADE_ANEW = ("lock", "_builtin_open")


def is_plain(handler: object) -> bool:
    kinds = (logging.StreamHandler, logging.NullHandler)
    return isinstance(handler, kinds) and type(handler).__module__.startswith("logging")


def _handler(kind: type[logging.Handler], state: dict[str, Any]) -> logging.Handler:
    handler = kind.__new__(kind)
    logging.Handler.__init__(handler)
    vars(handler).update(state, _builtin_open=open)
    return handler


def reduce(handler: Any) -> Any:
    state = {name: value for name, value in vars(handler).items() if name not in _MADE_ANEW}
    if isinstance(handler, logging.FileHandler):
        # The next record opens the file, and must not empty it.
        state.update(stream=None, mode="a")
    return _handler, (type(handler), state)


def _loggers() -> dict[str, logging.Logger]:
    made = logging.root.manager.loggerDict.items()
    return {"": logging.root, **{n: one for n, one in made if isinstance(one, logging.Logger)}}


def targets(cells_add_handlers: bool) -> dict[str, Any]:
    """Values by what to assign them to. Importing a library makes its own handlers again."""
    found = {}
    for name, logger in _loggers().items():
        attributes = ["level", "propagate", "disabled"]
        own = [h for h in logger.handlers if not is_plain(h)]
        if not own or (cells_add_handlers and not _is_librarys(name, own)):
            attributes.append("handlers")
        if cells_add_handlers:
            attributes.append("filters")
        for attribute in attributes:
            target = f"__import__('logging').getLogger({name!r}).{attribute}"
            found[target] = getattr(logger, attribute)
    return found


def _is_librarys(name: str, handlers: list[logging.Handler]) -> bool:
    package = name.partition(".")[0]
    return package != "__main__" and all(
        type(handler).__module__.partition(".")[0] == package for handler in handlers
    )


def files() -> list[str]:
    handlers = (handler for logger in _loggers().values() for handler in logger.handlers)
    return [h.baseFilename for h in handlers if isinstance(h, logging.FileHandler)]
