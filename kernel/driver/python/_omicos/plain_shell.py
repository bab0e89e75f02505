"""Runs cells where IPython is not installed."""

from __future__ import annotations

import ast
import builtins
import linecache
import sys
from types import CodeType, ModuleType

from . import bundles, streams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from typing import Any

CO_COROUTINE = 0x80
FUTURE_ANNOTATIONS = annotations.compiler_flag  # type: ignore[name-defined]


class PlainShell:
    """Plain Python with rich results, top-level await and figures."""

    matplotlib_backend = "module://_omicos.backend"

    def __init__(self) -> None:
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.user_ns: dict[str, Any] = vars(module)
        self.user_ns["__builtins__"] = builtins
        self.user_ns_hidden: dict[str, Any] = {}
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.loop: AbstractEventLoop | None = None
        vars(builtins)["display"] = bundles.display
        # The usual ones close standard input first.
        vars(builtins).update(exit=sys.exit, quit=sys.exit)

    def execute(self, code: str, count: int) -> BaseException | None:
        error = None

        def run() -> None:
            self.run_cell(code, f"<cell {count}>")

        for step in (run, _show_open_figures):
            try:
                step()
            except BaseException as raised:
                _publish_error(raised)
                error = raised if error is None else error
        return error

    def as_python(self, code: str) -> str:
        return code

    def magic_names(self) -> list[str]:
        return []

    def run_cell(self, code: str, name: str) -> None:
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        tree = compile(code, name, "exec", self.flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, ast.Module)
        last = tree.body[-1] if tree.body else None
        shown = last if isinstance(last, ast.Expr) and not _ends_in_semicolon(code, last) else None
        if shown:
            tree.body.pop()
        self.evaluate(compile(tree, name, "exec", self.flags, dont_inherit=True))
        if shown:
            expression = ast.Expression(shown.value)
            value = self.evaluate(compile(expression, name, "eval", self.flags, dont_inherit=True))
            if value is not None:
                self.user_ns["_"] = value
                bundles.publish("execute_result", value)

    def evaluate(self, code: CodeType) -> Any:
        self.flags |= code.co_flags & FUTURE_ANNOTATIONS
        value = eval(code, self.user_ns)
        if not code.co_flags & CO_COROUTINE:
            return value
        if self.loop is None:
            import asyncio

            self.loop = asyncio.new_event_loop()
        task = self.loop.create_task(value)
        try:
            return self.loop.run_until_complete(task)
        finally:
            task.cancel()  # after an interrupt it would resume during the next await


def _ends_in_semicolon(code: str, last: ast.Expr) -> bool:
    line = code.encode().splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _show_open_figures() -> None:
    if "matplotlib.pyplot" in sys.modules:
        from . import backend

        backend.show()


def _publish_error(error: BaseException) -> None:
    import traceback

    from .main import message_of

    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<cell "):
        frames = frames.tb_next
    if frames is None and not isinstance(error, SyntaxError):
        frames = error.__traceback__
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        error.msg = "magics and ! need IPython"  # the owner knows how to add it here
    report = traceback.TracebackException(type(error), error, frames)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith("<_omicos")]
    lines = "".join(report.format()).splitlines()
    sys.last_type, sys.last_value, sys.last_traceback = type(error), error, frames
    streams.publish("error", ename=type(error).__name__, evalue=message_of(error), traceback=lines)
