"""Keeps the search for modules out of the record of files that a cell used.

Python lists the working folder to import from it. Counted as a use, any new
file there would make a checkpoint look out of date.
"""

from __future__ import annotations

import os
import posix
import sys
from typing import Any

_SEARCHERS = ("importlib", "_frozen_importlib", "pkg_resources")
_UNNOTICED = "/./."


class _ListDir:
    """An object and not a function, so that it does not become a method where a class stores it."""

    original = staticmethod(posix.listdir)

    def __call__(self, path: Any = None) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if isinstance(path, str) and caller.startswith(_SEARCHERS):
            path = (path or ".") + _UNNOTICED
        return self.original(path)

    def __reduce__(self) -> str:
        return "listdir"


def install() -> None:
    listdir: Any = _ListDir()
    listdir.__module__ = "os"
    os.listdir = posix.listdir = listdir
    os.supports_fd.add(listdir)
