"""The request loop."""

from __future__ import annotations

import gc
import os
import sys
from select import select
from time import monotonic

from . import channel, imports, prompts, streams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import ModuleType
    from typing import Any, BinaryIO, Protocol, TypeVar

    T = TypeVar("T")

    class Shell(Protocol):
        """Runs cells: IPython's shell, or a plain one."""

        matplotlib_backend: str

        @property
        def user_ns(self) -> dict[str, Any]: ...
        @property
        def user_ns_hidden(self) -> Mapping[str, Any]: ...
        def execute(self, code: str, count: int) -> BaseException | None:
            """Run a cell, publish its outputs, and return what it raised."""

        def as_python(self, code: str) -> str:
            """Translate a cell's magics."""

        def magic_names(self) -> list[str]: ...


tracked = os.environ.pop("OMICOS_TRACK", None)
tells_files = tracked == "files"
environ_at_start = dict(os.environ)
if tells_files:
    from . import files


def new_shell() -> Shell:
    try:
        from .ipython_shell import start
    except Exception as error:
        if not (isinstance(error, ModuleNotFoundError) and error.name == "IPython"):
            raise
        from .plain_shell import PlainShell

        return PlainShell()
    return start()


def adjust_libraries(shell: Shell) -> None:
    def choose_backend(matplotlib: Any) -> None:
        # Not through MPLBACKEND, which child processes would inherit.
        matplotlib.rcParams["backend"] = shell.matplotlib_backend

    def keep_figures(_: ModuleType) -> None:
        if os.environ.get("OMICOS_FIGURE_COPIES") or prompts.interactive:
            from . import figures

            figures.install(shell)

    def share_cell_functions(spawn: ModuleType) -> None:
        from . import pools

        pools.adjust(spawn)

    def carry_comms(module: ModuleType | None) -> None:
        if hasattr(module, "create_comm"):  # and is not a user's own comm.py
            from . import comms

            comms.install()

    imports.after("matplotlib", choose_backend)
    imports.after("matplotlib.figure", keep_figures)
    imports.after("comm", carry_comms)
    imports.after("ipykernel.ipkernel", lambda _: carry_comms(sys.modules.get("comm")))
    imports.after("multiprocessing.spawn", share_cell_functions)


def add_working_folder() -> None:
    """Make local modules importable, but as in Jupyter not ahead of the standard library."""
    packages = [i for i, path in enumerate(sys.path) if path.endswith("-packages")]
    sys.path.insert(packages[0] if packages else len(sys.path), "")


def describe_interpreter() -> dict[str, object]:
    system = os.uname()
    return {
        "version": sys.version.split()[0],
        "executable": sys.executable,
        "platform": f"{system.sysname}-{system.machine}".lower(),
        "isolated": sys.prefix != sys.base_prefix,
        "libraries": [path for path in sys.path if path],
        "ipython": "IPython" in sys.modules,
    }


def attempt(work: Callable[[], T]) -> T | BaseException:
    """Do work that the owner may interrupt, and return its result or what it raised."""
    try:
        try:
            channel.interruptible = True
            channel.send(b"B")
            return work()
        finally:
            channel.interruptible = False
    except BaseException as error:
        return error
    finally:
        if channel.forked():
            os._exit(0)  # a fork that ran to the end of its cell must not become a second kernel
        channel.catch_interrupts()
        streams.end_cell()


def follows_names() -> bool:
    return prompts.interactive or (files.used if tells_files else bool(tracked))


def ids_in(namespace: Mapping[str, Any]) -> dict[str, int]:
    """Tell values apart without holding them. id() would call the audit hook for each."""
    now = dict(namespace)
    return dict(zip(now, map(object.__hash__, now.values())))


def execute(shell: Shell, request: str) -> dict[str, object]:
    header, _, code = request.partition("\n")
    count, answerable = header.split()
    prompts.answerable = answerable == "1"
    if tells_files:
        files.begin(code, shell.user_ns)
    ids: dict[str, int] = {}
    held = {}
    if follows_names():
        from . import names

        ids, held = ids_in(shell.user_ns), names.hold(code, shell.user_ns)
    elif tells_files:
        files.on_first_use = lambda: ids.update(ids_in(shell.user_ns))
    error = attempt(lambda: shell.execute(code, int(count)))
    prompts.answerable = False
    result: dict[str, object] = {"status": "ok"}
    if isinstance(error, SystemExit) and error.code in (None, 0):
        result["status"] = "exited"
    elif error is not None:
        result["status"] = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
        result.update(ename=type(error).__name__, evalue=message_of(error))
    if figures := sys.modules.get("_omicos.figures"):
        figures.end_cell(canceled=result["status"] == "interrupted")
    if follows_names():
        from . import names

        result.update(names.used_by(shell.as_python(code), shell.user_ns, ids, held, error is None))
    return result


def answer(shell: Shell, request: str) -> dict[str, object]:
    from . import questions

    reply = attempt(lambda: questions.answer(shell, request))
    if isinstance(reply, KeyboardInterrupt):
        return {"problem": "the kernel took too long to answer"}
    if isinstance(reply, BaseException):
        return {"problem": f"{type(reply).__name__}: {message_of(reply)}"}
    return {"answer": reply}


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "<the exception's str() failed>"


def linger(requests: BinaryIO) -> None:
    """Stay awake for a moment: in a run the next cell comes sooner than a sleeping core wakes."""
    end = monotonic() + 0.0002
    while monotonic() < end and not select([requests], [], [], 0)[0]:
        os.sched_yield()


def serve(requests: BinaryIO) -> None:
    for fd in (requests.fileno(), channel.FRAMES, channel.ACKS):
        os.set_inheritable(fd, False)
    sys.argv = [""]
    if os.environ.pop("OMICOS_COPIER", None):
        from . import copier

        return copier.serve(requests)
    channel.catch_interrupts()
    streams.install()
    prompts.install()
    if os.environ.pop("OMICOS_OBSERVED", None):
        from . import listings

        listings.install()
    # What start-up allocates lives for ever: collecting it only slows every start and exit.
    gc.disable()
    shell = new_shell()
    gc.freeze()
    gc.enable()
    adjust_libraries(shell)
    add_working_folder()
    if tells_files:
        files.install()
    streams.end_cell()
    channel.send(b"R", describe_interpreter())

    while (header := requests.read(5)) and not header.startswith(b"T"):
        request = requests.read(int.from_bytes(header[1:], "big")).decode(errors="replace")
        if header.startswith(b"M"):
            from . import comms

            comms.receive(request)
        else:
            channel.send(b"D", (execute if header.startswith(b"X") else answer)(shell, request))
            linger(requests)
