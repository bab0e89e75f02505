"""Adjusts libraries once the user imports them, so that start-up imports none."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Load = Callable[[ModuleType, Callable[[], None]], None]


class _Watcher:
    """A finder that has one module's code run by a callback."""

    def __init__(self, name: str, load: Load) -> None:
        self.name, self.load = name, load

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self.name:
            return None
        for finder in sys.meta_path:
            if finder is not self and hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
                if spec is not None and spec.loader is not None:
                    spec.loader = _Loader(spec.loader, self.load)  # type: ignore[assignment]
                    return spec
        return None


class _Loader:
    """Stands in for a module's loader until the module has run."""

    def __init__(self, loader: Any, load: Load) -> None:
        self.loader, self.load = loader, load

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.load(module, lambda: self.loader.exec_module(module))


def around(name: str, load: Load) -> None:
    """When the module is imported, call load with it and a function that runs its code."""
    sys.meta_path.insert(0, _Watcher(name, load))


def after(name: str, adjust: Callable[[ModuleType], None]) -> None:
    def load(module: ModuleType, run: Callable[[], None]) -> None:
        run()
        adjust(module)

    if name in sys.modules:
        adjust(sys.modules[name])
    else:
        around(name, load)
