"""Applies the user's IPython profile, as a Jupyter kernel does."""

from __future__ import annotations

import os
from glob import escape, glob
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader


def read_config(folder: str) -> Config:
    config = Config()
    for name in ("ipython_config.py", "ipython_kernel_config.py"):
        if os.path.exists(os.path.join(folder, name)):
            try:
                config.merge(PyFileConfigLoader(name, path=folder).load_config())
            except Exception as error:
                print(f"{name} was skipped: {error!r}")
    return config


def _setting(config: Any, name: str) -> list[str]:
    values: list[str] = []
    for section in (config.InteractiveShellApp, config.IPKernelApp):
        if name in section:
            value = section[name]
            values = value.get_value(values) if hasattr(value, "get_value") else list(value)
    return values


def run_startup(shell: Any, folder: str) -> None:
    for extension in _setting(shell.config, "extensions"):
        shell.run_cell(f"%load_ext {extension}", silent=True)
    for path in sorted(glob(os.path.join(escape(folder), "startup", "*"))):
        if path.endswith(".py"):
            shell.safe_execfile(path, shell.user_ns)
        elif path.endswith(".ipy"):
            shell.safe_execfile_ipy(path)
    for line in _setting(shell.config, "exec_lines"):
        shell.run_cell(line, silent=True)
    shell.user_ns_hidden.update(shell.user_ns)
