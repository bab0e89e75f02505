"""Imports the driver package from the first frame and runs it."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("omicos needs Python 3.9 or newer, and this is " + sys.version.split()[0])

import os
from importlib.machinery import ModuleSpec
from types import ModuleType


class DriverImporter:
    """Serves the files of the _omicos package from memory."""

    def __init__(self, frame: bytes) -> None:
        parts = frame.decode().split("\0")
        self.sources = {
            ("_omicos." + name[:-3]).replace(".__init__", ""): text
            for name, text in zip(parts[::2], parts[1::2])
        }

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name not in self.sources:
            return None
        return ModuleSpec(name, self, is_package=name == "_omicos")  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(self.sources[name], "<" + name + ">", "exec"), vars(module))


def start() -> None:
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]  # the folder of this script, which is a pipe
    os.close(6)
    requests = open(3, "rb")  # noqa: SIM115
    size = int.from_bytes(requests.read(5)[1:], "big")
    sys.meta_path.insert(0, DriverImporter(requests.read(size)))
    from _omicos.main import serve

    serve(requests)


start()
