"""`!command`, on the kernel's own terminal so that the user can answer it."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import termios
from collections.abc import Iterator
from subprocess import CalledProcessError

from . import streams

__all__ = ["CalledProcessError", "run"]


@contextlib.contextmanager
def _terminal_newlines() -> Iterator[None]:
    """End lines with CRLF, which is what Jupyter saves for a command."""
    modes = termios.tcgetattr(1)
    translating = list(modes)
    translating[1] |= termios.OPOST | termios.ONLCR
    termios.tcsetattr(1, termios.TCSANOW, translating)
    try:
        yield
    finally:
        termios.tcsetattr(1, termios.TCSANOW, modes)


def run(command: str) -> int:
    shell = shutil.which(os.environ.get("SHELL") or "sh") or "/bin/sh"
    arguments = [shell, "-c", command]
    if sys.stdout is streams.stdout and os.isatty(1):
        streams.end_cell()
        with _terminal_newlines():
            return subprocess.call(arguments, stderr=subprocess.STDOUT)
    # Output is being captured, by %%capture for one.
    done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    sys.stdout.write(done.stdout.decode(errors="replace").replace("\n", "\r\n"))
    return done.returncode
