"""sys.stdout and sys.stderr: ordered, prompt when quiet, and fast in a flood.

Normally each write goes straight to its descriptor, so that it is seen at once
and survives a crash. After many writes in a short time a stream hands its
`write` to C code that buffers, until a timer, the other stream, a new process
or the end of the cell settles it again.
"""

from __future__ import annotations

import _thread
import codecs
import io
import os
import sys
import time

from . import channel

FLOOD_WRITES = 200
FLOOD_SECONDS = 0.05
# Audit events after which another process writes, or this one may be gone.
HANDOVERS = frozenset(
    {"os.system", "os.exec", "os.posix_spawn", "subprocess.Popen", "os.kill", "os.killpg"}
)

_lock = _thread.RLock()  # type: ignore[attr-defined]
_watching_handovers = False


class Stream(io.TextIOWrapper):
    """One of the two standard streams."""

    def __init__(self, fd: int, name: str) -> None:
        raw = io.FileIO(fd, "w", closefd=False)
        raw.name = name
        super().__init__(io.BufferedWriter(raw), encoding="utf-8", errors="omicos-replace")
        self.burst = 0
        self.burst_ends = 0.0

    def write(self, text: str) -> int:
        global _current
        if _current is not self:
            _current.settle()
            channel.send(b"S", wait=True)
            _current = self
        written = super().write(text)
        self.flush()
        now = time.monotonic()
        if now > self.burst_ends:
            self.burst, self.burst_ends = 0, now + FLOOD_SECONDS
        self.burst += 1
        if self.burst == FLOOD_WRITES:
            self.start_buffering()
        return written

    def start_buffering(self) -> None:
        global _watching_handovers
        # A forked worker exits without flushing, and a replaced write is not ours to change.
        if channel.forked() or "write" in vars(self):
            return
        if not _watching_handovers:
            _watching_handovers = True
            sys.addaudithook(_before_handover)
        try:
            _thread.start_new_thread(self.settle_soon, ())
        except RuntimeError:  # at the thread limit, or exiting
            return
        self.buffering_write = vars(self)["write"] = super().write

    def settle_soon(self) -> None:
        _sleep(FLOOD_SECONDS)
        self.settle()

    def settle(self) -> None:
        """Write out what is buffered and go back to writing at once."""
        with _lock:
            if vars(self).get("write", False) is vars(self).pop("buffering_write", None):
                del vars(self)["write"]
            self.burst = 0
            try:  # noqa: SIM105
                self.flush()
            except (OSError, ValueError):  # the user's code closed or detached it
                pass

    def isatty(self) -> bool:
        return False  # as in Jupyter, where libraries then leave out terminal tricks

    def close(self) -> None:
        self.settle()


def _before_handover(event: str, arguments: object) -> None:
    if event in HANDOVERS:
        settle()


def _replace_surrogates(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "\ufffd".encode() * (error.end - error.start), error.end


def _before_fork() -> None:
    _lock.acquire()
    settle()


def _after_fork_in_child() -> None:
    global _lock
    _lock = _thread.RLock()  # type: ignore[attr-defined]


def settle() -> None:
    stdout.settle()
    stderr.settle()


def end_cell() -> None:
    global _current
    settle()
    _current = stdout


def publish(output_type: str, **fields: object) -> None:
    """Send a rich output, in its place among the text."""
    settle()
    data = fields.get("data")
    if not channel.forked():
        channel.send(b"O", {"output_type": output_type, **fields}, wait=True)
    elif isinstance(data, dict) and "text/plain" in data:
        print(data["text/plain"], file=stdout)


def install() -> None:
    sys.stdout, sys.stderr = stdout, stderr
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=lambda: _lock.release(),
        after_in_child=_after_fork_in_child,
    )


codecs.register_error("omicos-replace", _replace_surrogates)
_sleep = time.sleep
stdout = _current = Stream(1, "stdout")
stderr = Stream(2, "stderr")
