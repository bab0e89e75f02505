"""IPython's shell, dressed so that libraries take it for Jupyter's."""

# Many inherited methods have no annotations.
# mypy: disable-error-code="no-untyped-call"

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets import Instance, Type
from traitlets.config import Config

from . import imports, prompts, streams

JUPYTER_SHELL_MODULE = "ipykernel.zmqshell"


class Results(DisplayHook):
    """Publishes the value of a cell's last expression."""

    exec_result: Any = None  # not a trait, which is slow to set

    def start_displayhook(self) -> None:
        self._is_active = True  # older IPython does not note it

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        streams.publish("execute_result", data=format_dict, metadata=md_dict or {})

    def finish_displayhook(self) -> None:
        self._is_active = False


class Displays(DisplayPublisher):
    """Publishes what display() is given."""

    def publish(  # type: ignore[override]
        self,
        data: Any,
        metadata: Any = None,
        *,
        transient: Any = None,
        update: bool = False,
        **unused: Any,
    ) -> None:
        self._validate_data(data, metadata)
        kind = "update_display_data" if update else "display_data"
        display_id = str((transient or {}).get("display_id") or "")
        streams.publish(kind, data=data, metadata=metadata or {}, display_id=display_id)

    def clear_output(self, wait: bool = False) -> None:
        streams.publish("clear_output", wait=bool(wait))


# rich knows Jupyter by this class's name, plotly by its module, and pandas by `kernel`.
class ZMQInteractiveShell(InteractiveShell):
    """The shell that get_ipython() returns."""

    __module__ = JUPYTER_SHELL_MODULE
    displayhook_class = Type(Results)  # type: ignore[assignment]
    display_pub_class = Type(Displays)  # type: ignore[assignment]
    # Naming the class directly saves importing IPython's application layer.
    profile_dir = Instance(ProfileDir, allow_none=True)
    kernel = SimpleNamespace(do_shutdown=lambda restart=False: sys.exit())
    matplotlib_backend = "module://matplotlib_inline.backend_inline"
    shown_error: BaseException | None = None
    # Plain attributes, since each cell sets them and traits are slow to set.
    last_execution_succeeded: Any = True
    last_execution_result: Any = None
    execution_count: Any = 1

    def execute(self, code: str, count: int) -> BaseException | None:
        self.execution_count = count
        self.shown_error = None
        result = self.run_cell(code, store_history=True)
        error: BaseException | None
        for error in (result.error_before_exec, result.error_in_exec):
            if error is not None:
                return error
        return self.shown_error

    def get_parent(self) -> dict[str, Any]:
        """The running request, without which an Output widget captures nothing."""
        return {"header": {"msg_id": f"cell-{self.execution_count}"}}

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        code = options.get("transformed_cell") or raw_cell
        may_be = "await" in code or "async" in code  # IPython compiles the cell to find out
        return may_be and bool(super().should_run_async(raw_cell, **options))

    def as_python(self, code: str) -> str:
        try:
            return str(self.input_transformer_manager.transform_cell(code))
        except Exception:  # running the cell has reported it
            return ""

    def magic_names(self) -> list[str]:
        manager: Any = self.magics_manager
        magics = manager.lsmagic()
        return ["%" + name for name in magics["line"]] + ["%%" + name for name in magics["cell"]]

    def init_environment(self) -> None:
        os.environ.update(TERM="xterm-color", CLICOLOR="1", FORCE_COLOR="1", CLICOLOR_FORCE="1")

    def init_virtualenv(self) -> None:
        """Leave sys.path alone: the interpreter was chosen on purpose."""

    def _ipython_dir_changed(self, change: Any) -> None:
        """Create no folder in the user's home."""

    def init_hooks(self) -> None:
        super().init_hooks()
        self.set_hook("show_in_pager", _show_help, 99)

    def enable_gui(self, gui: Any = None) -> None:
        if gui not in (None, "inline"):
            raise UsageError(f"there is no window system for {gui!r} here; figures are inline")

    def ask_exit(self) -> None:
        raise SystemExit

    def _tee(self, channel: str) -> Any:
        # IPython copies every write into its history, which makes printing four times slower.
        return contextlib.nullcontext()

    def _get_exc_info(self, exc_tuple: Any = None) -> Any:
        info = super()._get_exc_info(exc_tuple)
        link = info[2]
        while link is not None:  # the driver's own frames mean nothing to the user
            following = link.tb_next
            if following and following.tb_frame.f_code.co_filename.startswith("<_omicos"):
                link.tb_next = following.tb_next
            else:
                link = following
        return info

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        from .main import message_of

        if getattr(self.displayhook, "_is_active", False):
            self.shown_error = evalue  # a failed repr fails its cell, as in Jupyter
        streams.publish("error", ename=etype.__name__, evalue=message_of(evalue), traceback=stb)

    def system(self, cmd: str) -> None:
        from . import commands

        if cmd.rstrip().endswith("&"):
            raise OSError("Background processes not supported.")
        status = commands.run(self.var_expand(cmd, depth=1))
        self.user_ns["_exit_code"] = status
        if status and getattr(self, "system_raise_on_error", False):
            raise commands.CalledProcessError(status, cmd)


def _tokenise_only_for_magics(manager: Any) -> None:
    """Tokenising is most of IPython's cost for a short cell, and few cells have its escapes."""
    transform, usual = manager.do_token_transforms, list(manager.token_transformers)
    escape = re.compile(r"[%!?]|^\s*[,;/]", re.MULTILINE)

    def transform_if_needed(lines: list[str]) -> Any:
        needed = manager.token_transformers != usual or escape.search("".join(lines))
        return transform(lines) if needed else lines

    manager.do_token_transforms = transform_if_needed


def _show_help(shell: Any, data: Any, start: int = 0, screen_lines: int = 0) -> None:
    # Jupyter shows help in a pager and saves none of it; only a person needs it.
    if prompts.interactive:
        bundle = data if isinstance(data, dict) else {"text/plain": data}
        streams.publish("display_data", data=bundle, metadata={})


class _LazyProfile(ProfileDir):
    """The default profile's place, without creating folders in the user's home."""

    def _location_changed(self, change: Any) -> None:
        pass


def _load_as_in_jupyter(module: ModuleType, run: Callable[[], None]) -> None:
    """Show ipykernel's module to one that looks for it, without loading or needing ipykernel."""
    stand_in = ModuleType(JUPYTER_SHELL_MODULE)
    sys.modules.setdefault(JUPYTER_SHELL_MODULE, stand_in)
    try:
        run()
    finally:
        if sys.modules.get(JUPYTER_SHELL_MODULE) is stand_in:
            del sys.modules[JUPYTER_SHELL_MODULE]


def start() -> ZMQInteractiveShell:
    home = os.path.expanduser(os.environ.get("IPYTHONDIR") or "~/.ipython")
    folder = os.path.join(home, "profile_default")
    config = Config()
    customised = os.path.isdir(folder) and _has_settings(folder)
    if customised:
        from . import profile

        config = profile.read_config(folder)
    config.HistoryManager.enabled = False
    config.IPKernelApp.name = "omicos"  # older tqdm looks for this section
    imports.around("tqdm.autonotebook", _load_as_in_jupyter)
    shell = ZMQInteractiveShell.instance(
        config=config, ipython_dir=home, profile_dir=_LazyProfile(location=folder)
    )
    _tokenise_only_for_magics(shell.input_transformer_manager)
    for name in ("_i00", "_i", "_ii", "_iii"):  # more traits that each cell sets
        setattr(type(shell.history_manager), name, getattr(shell.history_manager, name, ""))
    if customised:
        profile.run_startup(shell, folder)
    return shell


def _has_settings(folder: str) -> bool:
    startup = os.path.join(folder, "startup")
    names = os.listdir(folder) + (os.listdir(startup) if os.path.isdir(startup) else [])
    return any(name.endswith((".py", ".ipy")) for name in names)
