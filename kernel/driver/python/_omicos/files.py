"""Tells the supervisor of each file that a cell is about to use, and of each command."""

from __future__ import annotations

import _thread
import os
import re
import sys

from . import channel, imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import ModuleType
    from typing import Any

NOTES, RECEIPTS = 7, 8
_SYSTEM = ("/proc/", "/sys/", "/dev/fd/", "/dev/null", "/usr/share/")
_pipe = os.fstat(NOTES).st_ino
_turn = _thread.allocate_lock()
_waiting: set[int] = set()
_told: set[tuple[str, str, str, str]] = set()
_sent = 0
# Whether any cell has used a file. Until then it does not matter which cells depend on which.
used = False
on_first_use: Callable[[], None] | None = None


def _is_software(path: str) -> bool:
    """This runs for every module that is imported, so it uses no pattern."""
    in_library = "/site-packages/" in path or "/dist-packages/" in path or "/lib/python3" in path
    return in_library or path.startswith(_SYSTEM)


def tell(letter: str, path: Any, other: Any = "", folder: Any = None) -> None:
    """Wait until the supervisor has seen the file as it is. A failure is never the cell's."""
    global used
    try:
        path = os.fsdecode(path)
        if letter != "c" and _is_software(path):
            return
        here = os.path.abspath(os.fsdecode(folder)) if folder else os.getcwd()
        if (letter, here, path, other) in _told or os.fstat(NOTES).st_ino != _pipe:
            return
        if letter not in "cm":
            _told.add((letter, here, path, other))
        if not used and on_first_use:
            on_first_use()
        used = True
        note = os.fsencode("\x1f".join((letter, here, path, os.fsdecode(other), "")))
        if b"\0" in note:
            return
        thread = _thread.get_ident()
        if channel.forked() or thread in _waiting:  # as in a signal handler
            os.write(NOTES, note[:4000] + b"\0")
            return
        try:
            _waiting.add(thread)
            _send(note)
        finally:
            _waiting.discard(thread)
    except (OSError, TypeError, ValueError):
        pass


def _send(note: bytes) -> None:
    global _sent
    with _turn:
        _sent += 1
        receipt = bytes([65 + _sent % 26])  # an interrupt may have left an earlier one unread
        rest = note + receipt + b"\0"
        while rest:
            rest = rest[os.write(NOTES, rest) :]
        while os.read(RECEIPTS, 1) not in (receipt, b""):
            pass


def _opened(path: Any, _mode: object, flags: int) -> None:
    if isinstance(path, str) and path.endswith(".pyc"):
        if _is_software(path):
            return
        folder, cached, name = path.rpartition("__pycache__/")
        path = folder + name.partition(".")[0] + ".py" if cached else path
    tell("o", path, str(flags))


def _started(arguments: Any, folder: Any = None) -> None:
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return  # a library is looking the machine over
    words = arguments if isinstance(arguments, (list, tuple)) else [arguments]
    tell("c", "\n".join(map(os.fsdecode, words)), folder=folder)


_EVENTS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.rename": lambda source, target, *_: tell("m", source, target),
    "os.link": lambda source, target, *_: tell("m", source, target),
    "os.system": _started,
    "os.posix_spawn": lambda _, arguments, __: _started(arguments),
    "subprocess.Popen": lambda _, arguments, folder, __: _started(arguments, folder),
    "sqlite3.connect": lambda path: tell("u", path),
}


def _audit(event: str, arguments: tuple[Any, ...], events: Any = _EVENTS) -> None:
    if event in events:
        try:  # noqa: SIM105
            events[event](*arguments)
        except (TypeError, AttributeError):  # bad arguments, or the interpreter is exiting
            pass


def _announce(
    module: ModuleType, name: str, letter: Callable[..., str], late: bool = False
) -> None:
    """Make a function tell of its first argument or, if late, of its result."""
    original = getattr(module, name, None)
    if original is None:
        return

    def announced(*arguments: Any, **options: Any) -> Any:
        if arguments and not late:
            tell(letter(*arguments[1:]), arguments[0])
        result = original(*arguments, **options)
        if late:
            tell(letter(), result)
        return result

    from functools import update_wrapper

    setattr(module, name, update_wrapper(announced, original))


def _hdf5(mode: str = "r", *_: object) -> str:
    return {"r": "r", "w": "w"}.get(mode, "u")


def _announce_datasets(module: Any) -> None:
    """A partitioned table is a folder, whose files only compiled code lists."""
    original = getattr(module, "_filesystem_dataset", None)

    def announced(*arguments: Any, **options: Any) -> Any:
        dataset = original(*arguments, **options)  # type: ignore[misc]
        for path in getattr(dataset, "files", []):
            tell("n", path)
        return dataset

    module._filesystem_dataset = announced


def install() -> None:
    for fd in (NOTES, RECEIPTS):
        os.set_inheritable(fd, False)
    sys.addaudithook(_audit)
    # Compiled readers open files unseen, but pyarrow, polars and others first expand the name.
    _announce(os.path, "expanduser", lambda: "n", late=True)
    imports.after("h5py._hl.files", lambda module: _announce(module, "make_fid", _hdf5))

    def matrix_market(module: ModuleType) -> None:
        _announce(module, "_get_read_cursor", lambda *_: "r")
        _announce(module, "_get_write_cursor", lambda *_: "w")

    imports.after("scipy.io._fast_matrix_market", matrix_market)
    imports.after("pyarrow.dataset", _announce_datasets)


def begin(code: str, namespace: Mapping[str, Any]) -> None:
    """Mention the paths in the variables that a cell names."""
    _told.clear()
    # Such a cell goes to its program on standard input, where no audit event shows it.
    if re.match(r"\s*%%(bash|sh|script|perl|ruby|python[23]?|R)\b", code):
        tell("c", code)
    for word in namespace.keys() & re.findall(r"\w+", code):
        value = namespace[word]
        if type(value) is str:
            if len(value) < 1024 and ("." in value or "/" in value):
                tell("n", value)
        elif type(value).__name__ == "PosixPath":
            tell("n", value)
