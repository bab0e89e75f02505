"""Lets spawned workers run functions and classes that a cell defined.

Such workers cannot import them, and a Pool would start new ones for ever.
They are sent by value where cloudpickle is installed, and refused otherwise.
"""

from __future__ import annotations

import os
import pickle
from multiprocessing.reduction import ForkingPickler
from types import FunctionType
from typing import Any

_last_worker_was_spawned = False


def _by_value(pickler: object, value: Any) -> Any:
    defined_here = isinstance(value, (FunctionType, type)) and value.__module__ == "__main__"
    if not (defined_here and _last_worker_was_spawned):
        return NotImplemented
    try:
        import cloudpickle
    except ImportError:
        raise pickle.PicklingError(
            f"{value.__name__} is defined in a cell, where a spawn or forkserver worker cannot "
            "find it. Move it to a .py file, install cloudpickle, or use "
            "multiprocessing.get_context('fork')."
        ) from None
    return pickle.loads, (cloudpickle.dumps(value),)


def _note_fork() -> None:
    global _last_worker_was_spawned
    _last_worker_was_spawned = False


def adjust(spawn: Any) -> None:
    """Take multiprocessing.spawn, which prepares every worker that is not forked."""
    prepare = spawn.get_preparation_data

    def get_preparation_data(name: str) -> Any:
        global _last_worker_was_spawned
        _last_worker_was_spawned = True
        return prepare(name)

    spawn.get_preparation_data = get_preparation_data
    ForkingPickler.reducer_override = _by_value  # type: ignore[method-assign, assignment]
    os.register_at_fork(after_in_parent=_note_fork)
