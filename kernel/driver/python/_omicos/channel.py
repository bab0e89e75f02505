"""Frames to the supervisor, and when an interrupt may be raised."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # signal's enums are slow to make
import _thread
import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FRAMES, ACKS = 4, 5
_owner = os.getpid()
_main_thread = _thread.get_ident()
_lock = _thread.RLock()  # type: ignore[attr-defined]
_sending = False
_postponed = False
interruptible = False


def forked() -> bool:
    """Whether this is a forked copy, which must leave the channel alone."""
    return os.getpid() != _owner


def on_interrupt(number: int, frame: object) -> None:
    global _postponed
    if _sending:
        _postponed = True
    elif interruptible:
        raise KeyboardInterrupt


def catch_interrupts() -> None:
    signal.signal(signal.SIGINT, on_interrupt)
    signal.signal(signal.SIGURG, lambda *_: None)  # the supervisor's nudge only has to end a wait


def _jsonable(value: Any) -> Any:
    if isinstance(value, (bytes, bytearray)):
        import binascii

        return binascii.b2a_base64(value, newline=False).decode()
    for method in ("tolist", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    return list(value) if hasattr(value, "__iter__") else repr(value)


_encode = json.JSONEncoder(default=_jsonable).encode


def send(kind: bytes, message: object = None, *, wait: bool = False) -> None:
    """Send one frame whole. With wait, return once earlier output has been taken."""
    send_bytes(kind, b"" if message is None else _encode(message).encode(), wait=wait)


def send_bytes(kind: bytes, payload: bytes, *, wait: bool = False) -> None:
    global _sending, _postponed
    if forked():
        return
    if len(payload) > 1 << 30:
        raise ValueError(f"an output of {len(payload):,} bytes is over the limit of 1 GiB")
    rest = memoryview(kind + len(payload).to_bytes(4, "big") + payload)
    on_main_thread = _thread.get_ident() == _main_thread
    with _lock:
        _sending = on_main_thread
        try:
            while rest:
                rest = rest[os.write(FRAMES, rest) :]
            if wait:
                os.read(ACKS, 1)
        finally:
            _sending = False
    if on_main_thread and _postponed:
        _postponed = False
        on_interrupt(signal.SIGINT, None)
