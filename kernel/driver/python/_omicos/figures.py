"""Takes a snapshot of each matplotlib figure that a cell shows, for the helper in copier.py."""

from __future__ import annotations

import binascii
import io
import marshal
import os
import pickle
import sys
import warnings
from types import CellType, FunctionType, ModuleType
from typing import Any

from . import channel, names

LARGEST_CELL = 256 << 20

_held: list[bytes] = []
_cleared = False


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if sum(map(len, _held)) + self.tell() + memoryview(data).nbytes > LARGEST_CELL:
            raise pickle.PicklingError("the cell's figures hold over 256 MiB")
        return super().write(data)


def _is_script(module: ModuleType | None) -> bool:
    """Whether a module is the user's own loose code, which importing would run once more."""
    path = getattr(module, "__file__", None) or ""
    if module is None or module.__name__ == "__main__":
        return True
    installed = path.startswith((sys.prefix, sys.base_prefix)) or "-packages" in path
    return bool(path) and not installed and not module.__package__


def _function(code: bytes, module: str | None, closure: Any) -> FunctionType:
    scope = vars(_module(module)) if module else {"__builtins__": __builtins__}
    return FunctionType(marshal.loads(code), scope, None, None, closure)


def _fill_function(function: FunctionType, state: Any) -> None:
    function.__defaults__, function.__kwdefaults__, used = state
    function.__globals__.update(used)


def _cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, state: Any) -> None:
    (cell.cell_contents,) = state


def _module(name: str) -> ModuleType:
    __import__(name)
    return sys.modules[name]


class _Pickler(pickle.Pickler):
    """Takes by value the functions that the helper cannot import, such as a tick's lambda."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is CellType:
            return _cell, (), (value.cell_contents,), None, None, _fill_cell
        if kind is FunctionType and value.__module__ != __name__:
            home = value.__globals__.get("__name__")
            own = _is_script(sys.modules.get(home))
            if own or "<" in value.__qualname__:
                read = names.names_in(value.__code__) if own else ()
                used = {name: value.__globals__[name] for name in read if name in value.__globals__}
                parts = marshal.dumps(value.__code__), None if own else home, value.__closure__
                state = value.__defaults__, value.__kwdefaults__, used
                return _function, parts, state, None, None, _fill_function
        elif kind is ModuleType and not _is_script(value):
            return _module, (value.__name__,)
        elif isinstance(value, type) and _is_script(sys.modules.get(value.__module__)):
            raise pickle.PicklingError(f"its class {value.__name__} is not from a package")
        return NotImplemented


def _snapshot(figure: Any) -> bytes:
    import matplotlib
    from matplotlib.font_manager import fontManager

    stream = _Bounded()
    pickle.dump(sys.path, stream)
    settings = {key: value for key, value in dict.items(matplotlib.rcParams) if key != "backend"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _Pickler(stream, protocol=5).dump((settings, fontManager.ttflist, figure))
    return stream.getvalue()


def keep(figure: Any, bundle: dict[str, Any]) -> None:
    """Hold a snapshot of a figure that has just been drawn as the images in bundle."""
    global _cleared
    mime = next((m for m in ("image/png", "image/jpeg", "image/svg+xml") if m in bundle), None)
    if mime is None or os.environ.get("OMICOS_FIGURE_COPIES") == "0":
        return
    if _cleared:  # so the earlier ones were frames of an animation
        _held.clear()
        _cleared = False
    image = bundle[mime]
    if isinstance(image, str):
        image = image.encode() if mime == "image/svg+xml" else binascii.a2b_base64(image)
    try:
        snapshot = _snapshot(figure)
    except Exception as error:
        snapshot = pickle.dumps(f"the figure cannot be pickled ({error}); save it with savefig")
    _held.append(b"%d\n%b%b" % (len(image), image, snapshot))


def end_cell(*, canceled: bool) -> None:
    while _held:
        snapshot = _held.pop(0)
        if not canceled:
            channel.send_bytes(b"K", snapshot)


def install(shell: Any) -> None:
    """Watch IPython's displays. The plain shell calls keep itself."""
    formatter = getattr(shell, "display_formatter", None)
    if formatter is None:
        return
    figure_type = sys.modules["matplotlib.figure"].Figure
    format_value, clear = formatter.format, shell.display_pub.clear_output

    def format_and_keep(value: Any, *arguments: Any, **options: Any) -> Any:
        formatted = format_value(value, *arguments, **options)
        if issubclass(type(value), figure_type):
            keep(value, formatted[0])
        return formatted

    def clear_and_note(wait: bool = False) -> None:
        global _cleared
        _cleared = True
        clear(wait)

    formatter.format, shell.display_pub.clear_output = format_and_keep, clear_and_note
