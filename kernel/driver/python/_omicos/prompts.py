"""input() and getpass(), which tell the owner that an answer is awaited."""

from __future__ import annotations

import builtins
import os
import sys
from types import ModuleType

from . import channel, imports, streams

interactive = os.isatty(0)
answerable = False


def ask(prompt: str, *, password: bool) -> str:
    if not answerable or channel.forked():
        raise EOFError("this cell asked for input, but it runs with nobody to answer")
    streams.stdout.write(prompt)
    streams.settle()
    request = {"output_type": "input_request", "text": prompt, "password": password}
    channel.send(b"I", request, wait=True)
    line = b""
    while not line.endswith(b"\n"):
        part = os.read(0, 4096)
        if not part:
            raise EOFError("EOF when reading a line")
        line += part
    channel.send(b"h", wait=True)
    answer = line[:-1].decode(errors="replace")
    streams.stdout.write("\n" if password else answer + "\n")
    return answer


def install() -> None:
    original_input = builtins.input

    def input(prompt: object = "") -> str:
        if sys.stdin is not sys.__stdin__:
            return original_input(prompt)
        return ask(str(prompt), password=False)

    def getpass(prompt: str = "Password: ", stream: object = None, **options: object) -> str:
        return ask(prompt, password=True)

    def patch_getpass(module: ModuleType) -> None:
        vars(module)["getpass"] = getpass

    builtins.input = input
    imports.after("getpass", patch_getpass)
